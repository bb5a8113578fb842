/* What may be claimed of a fit: its verdict, and which of its standard errors can be trusted. */
#ifndef PLANTED_REGRESSION_INFERENCE_VERDICT_H
#define PLANTED_REGRESSION_INFERENCE_VERDICT_H

#include "regression/inference/covariance.h"
#include "regression/inference/evidence.h"
#include "regression/inference/identification.h"

typedef struct {
    IndexVerdict verdict;
    double linearity_p_value, second_index_p_value; /* NaN if there is no signal */
    bool has_tried_indices;    /* set beforehand: a further one did not predict better */
    bool curve_fails_held_out; /* although it is significant on the fitted rows */

    Covariance modelled, robust;
    double freedom; /* of Student's t, for intervals */
    /* Why each has no standard errors, or NULL. Each reason also holds for the later ones. */
    const char *linear_withheld, *marginal_withheld, *direction_withheld;
    double widening;        /* of the errors, to match the folds' scatter; 0 for none */
    bool rests_on_few_rows; /* so that the standard errors may be too small */
} Assessment;

/* The curve, if it predicts held-out rows clearly better than the line does or its link was named.
 */
Estimate *choose_estimate(const Evidence *evidence, bool is_linear);

/* `residuals` are Pearson's. */
planted_status assess_fit(const Design *design, const Evidence *evidence, const Estimate *estimate,
                          const Support *supports, const double *residuals, Assessment *assessment);

/* Whether the assessment's test shows one, in the residuals of a fit with this deviance. */
bool needs_further_index(const Assessment *assessment, double deviance, const Evidence *evidence);

typedef struct {
    const Sample *sample;
    int64_t width;
    double freedom, linear_freedom; /* the latter is what it would have with a straight link */
    double deviance;
    bool is_shrunk, is_selected;
} FitSize;

/* Why every standard error would mislead, as far as can be told before computing them; or NULL. */
const char *reason_to_withhold_all(const FitSize *fit);

#endif
