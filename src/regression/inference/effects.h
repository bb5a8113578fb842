/* What a fit says of each column, in the table's own units, with errors by the delta method. */
#ifndef PLANTED_REGRESSION_INFERENCE_EFFECTS_H
#define PLANTED_REGRESSION_INFERENCE_EFFECTS_H

#include "regression/data/standardise.h"
#include "regression/inference/covariance.h"

typedef struct {
    const Design *design;
    const Standardised *data;
    const Estimate *estimate;
    const Covariance *covariance; /* the errors are left alone if this is NULL */
} Inference;

typedef struct {
    double *effects, *errors, *steps;
} Effects;

/* Divides coefficients by their columns' scales, unless those are NULL, and then by their norm,
 * which it returns. */
double to_unit_direction(const double *coefficients, const double *scales, int64_t count,
                         double *direction);

/* The unit direction, for standardised columns or in their own units. */
planted_status unit_direction(const Inference *f, bool per_sd, double *direction, double *errors);

/* The covariance of the linear terms' coefficients and then the unit direction, in the columns' own
 * units. It has a row for each of the design's terms. */
planted_status joint_covariance(const Inference *f, double *out);

/* For each of the design's terms, the mean change in the response for a change of 1 in the term. A
 * term of two values goes from one to the other, and a factor's level from the baseline. `steps`
 * gets that gap, or else the standard deviation. The rows count by their weights, and as fixed. */
planted_status marginal_effects(const Inference *f, Effects out);

/* For each linear term, and under a line for the index's terms too, the change in the predictor for
 * a change of 1. Under a line, one more entry holds the intercept. */
planted_status linear_coefficients(const Inference *f, double *coefficients, double *errors);

#endif
