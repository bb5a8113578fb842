/* The joint uncertainty of the curve's coefficients and the columns'. */
#ifndef PLANTED_REGRESSION_INFERENCE_COVARIANCE_H
#define PLANTED_REGRESSION_INFERENCE_COVARIANCE_H

#include "regression/search/estimate.h"

typedef struct {
    /* Over the curve's coefficients, and then `Estimate.coefficients`. NULL if there is none. */
    double *matrix;
    int64_t curve_size, size;

    /* The mean square over the rows of the error in the index, which is also its expected squared
     * angle in radians, and of the error in the linear terms. */
    double squared_angle, linear_variance;
    /* Kish's effective sample size, (sum w)^2 / sum w^2, where w is a group's share of the errors.
     */
    double effective_groups;
} Covariance;

/* The first is the Bayesian covariance, which trusts the likelihood's variance up to a dispersion.
 * The second is the HC3 sandwich (MacKinnon and White, 1985), or with groups the jackknife over
 * them, plus an allowance for the bias of smoothing. It is found only if it is not NULL. Unless the
 * fit has full rank, there is only the first, and only of the curve. */
planted_status find_covariances(const Estimate *estimate, Covariance *modelled, Covariance *robust);

/* The standard error of a function of the parameters, given its gradient. */
double error_along(const Covariance *covariance, const double *gradient);

/* The variance of the curve's value at a point. */
double curve_variance(const Covariance *covariance, const CurvePoint *point);

#endif
