/* Standard errors of the direction. */
#ifndef PLANTED_REGRESSION_INFERENCE_STANDARD_ERRORS_H
#define PLANTED_REGRESSION_INFERENCE_STANDARD_ERRORS_H

#include "regression/search/estimate.h"

typedef struct {
    const double *matrix; /* among the components; NULL if the direction is not identified */
    double squared_angle; /* its trace: the expected square of the error, in radians */
    /* Kish's effective sample size, (sum w)^2 / sum w^2, where w is a row's share of that trace. */
    double effective_rows;
} Covariance;

/* By the HC3 sandwich (MacKinnon and White, 1985), on the Jacobian with the curve projected out. */
planted_status direction_covariance(const Estimate *estimate, Covariance *covariance);

/* The unit vector along coefficients[j] * units[j], and if there is a covariance matrix, its
 * standard errors by the delta method. NULL units are all ones. */
planted_status unit_direction(const Estimate *estimate, int64_t width, const double *units,
                              const double *covariance, double *direction, double *errors);

#endif
