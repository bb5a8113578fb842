/* From a finished fit to a model, and to the figures that every method reports. */
#ifndef PLANTED_REGRESSION_MODEL_SUMMARY_H
#define PLANTED_REGRESSION_MODEL_SUMMARY_H

#include "regression/model/model.h"
#include "table/design.h"

typedef struct {
    const double *slopes, *centers; /* of the design's terms */
    const double *index;            /* of the design's rows */
    const Curve *curve;             /* that `curve_covariance` belongs to; both may be NULL */
    const Band *curve_covariance;   /* for unit noise */
    double curve_freedom, direction_freedom;
    double held_out_error; /* a mean square, or NaN */
} FitSummary;

/* Given the model's family and curve, fills in the rest, and reports the fit row by row. `r2` is
 * the share of the target's variance that it explains. */
planted_status model_complete(const Job *job, const Design *design, const FitSummary *fit,
                              planted_model *model, double *r2);

#endif
