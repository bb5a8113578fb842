/* A fit's terms, as a model holds them: by column and level, in the table's own units. */
#ifndef PLANTED_REGRESSION_MODEL_DESCRIBE_H
#define PLANTED_REGRESSION_MODEL_DESCRIBE_H

#include "regression/inference/covariance.h"
#include "regression/model/model.h"
#include "table/design.h"

typedef struct {
    const double *slopes, *centers; /* of the design's terms */
    const double *index;            /* of the design's rows */
    double freedom, direction_freedom;
    double held_out_error; /* a mean square, or NaN */

    /* SGD has none of the rest. */
    const double *adjustments; /* each row's linear terms and offset, or NULL */
    const double *gaps;        /* each row's from a line to the curve that it beat, or NULL */
    const double *weights;
    double offset_center, interval_freedom;
    /* The covariance is for the fit's own curve, whose values are in multiples of `unit`, and for
     * columns that were divided by `scales`. */
    const Covariance *covariance;
    const Curve *curve;
    const double *scales;
    double unit;
} FitSummary;

/* Sets the target and each term's inputs, and for a 0/1 target the covariance if it is small. */
planted_status describe_terms(const Job *job, const Design *design, const FitSummary *fit,
                              planted_model *model);

#endif
