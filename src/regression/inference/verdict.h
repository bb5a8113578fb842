/* What may be claimed of a fit: its verdict, and whether its standard errors can be trusted. */
#ifndef PLANTED_REGRESSION_INFERENCE_VERDICT_H
#define PLANTED_REGRESSION_INFERENCE_VERDICT_H

#include "regression/inference/evidence.h"
#include "regression/inference/standard_errors.h"
#include "regression/schemas.h"

typedef struct {
    IndexVerdict verdict;
    double linearity_p_value, second_index_p_value; /* NaN if there is no signal */
    const double *covariance; /* of the direction, or NULL if it is withheld */
    const char *withheld;     /* the reason for that */
    bool rests_on_few_rows;   /* so that the standard errors may be too small */
} Assessment;

/* `residuals` are on the sample's scale, and `r2` is the share of the variance that is explained.
 */
planted_status assess_fit(const Estimate *estimate, const Evidence *evidence,
                          const double *residuals, double r2, Assessment *assessment);

#endif
