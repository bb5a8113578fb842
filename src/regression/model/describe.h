/* A fit's terms, as a model holds them: by column and level, in the table's own units. */
#ifndef PLANTED_REGRESSION_MODEL_DESCRIBE_H
#define PLANTED_REGRESSION_MODEL_DESCRIBE_H

#include "regression/inference/covariance.h"
#include "regression/model/model.h"
#include "table/design.h"

/* A curve, and what its input takes from each of the design's terms. The first also has the slopes
 * of the linear terms. */
typedef struct {
    const double *slopes, *centers;
    const Logarithm *logarithms; /* or NULL */
    Curve curve;
} TermSummary;

typedef struct {
    const TermSummary *terms;
    int64_t term_count;
    const double *index; /* the first term's input, in each of the design's rows */
    double freedom, direction_freedom;
    double held_out_error; /* a mean square, or NaN */

    /* SGD has none of the rest. */
    const double *adjustments; /* each row's other terms and offset, or NULL */
    const double *gaps;        /* each row's from a line to the curve that it beat, or NULL */
    const double *weights;
    double offset_center, interval_freedom;
    /* A sum has no covariance. It is for the fit's own curve, whose values are in multiples of
     * `unit`, and for columns that were divided by `scales`. */
    const Covariance *covariance;
    const Curve *curve;
    const double *scales;
    double unit;
} FitSummary;

/* Sets the target and each term's inputs, and for a 0/1 target the covariance if it is small. */
planted_status describe_terms(const Job *job, const Design *design, const FitSummary *fit,
                              planted_model *model);

#endif
