/* One fit of a design's rows as they stand. */
#ifndef PLANTED_REGRESSION_FITTING_H
#define PLANTED_REGRESSION_FITTING_H

#include "regression/data/standardise.h"
#include "regression/inference/verdict.h"

typedef struct {
    const Job *job;
    const IndexOptions *options;
    const Link *link; /* that was named, or NULL */
    Family family;
    Design *design;

    Standardised data;
    Task task;
    Sample sample; /* of all the columns, even if the estimate uses few */
    Support *supports;
    Evidence evidence; /* only under the method auto */
    Estimate *estimate;
    double *residuals; /* Pearson's */

    int64_t repeats; /* rows that were grouped with an earlier one */
    double serial_correlation;
    bool has_runs; /* neighbouring rows were grouped for that */
} Regression;

/* The named link is the identity, so the fit is the generalised linear model. */
bool is_linear_model(const Regression *regression);

/* Standardises the design in place, so it must be filled afresh before a second call. */
planted_status fit_rows(Regression *regression);

/* If the residuals are serially correlated, fits again with runs of rows as groups. */
planted_status allow_for_serial_rows(Regression *regression);

#endif
