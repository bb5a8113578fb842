/* One fit of a design's rows as they stand. */
#ifndef PLANTED_REGRESSION_FITTING_H
#define PLANTED_REGRESSION_FITTING_H

#include "regression/data/logarithms.h"
#include "regression/inference/verdict.h"
#include "regression/pursuit/terms.h"
#include "regression/pursuit/uniqueness.h"

/* What was tried beyond a single index. */
typedef struct {
    Symmetrised symmetrised;
    Sample sample; /* of those columns, if any has a logarithm */
    Pursuit pursuit;
    bool has_tried_indices; /* as many as held-out rows would bear */
    Terms terms;            /* these two only if a sum was chosen */
    Uniqueness uniqueness;
} Extension;

typedef struct {
    const Job *job;
    const IndexOptions *options;
    const Link *link; /* that was named, or NULL */
    Family family;
    Design *design;
    const planted_prior *prior; /* or NULL */
    Shape shape;                /* of the index's columns */

    Standardised data;
    DirectionPrior gaussians; /* none, without a prior or a structure */
    double prior_log_odds;
    Task task;
    Sample sample; /* of all the columns, even if the estimate uses few */
    Support *supports;
    Evidence evidence; /* only under the method auto */
    Estimate *estimate;
    double *residuals; /* Pearson's */

    int64_t repeats; /* rows that were grouped with an earlier one */
    double serial_correlation;
    bool has_runs; /* neighbouring rows were grouped for that */

    Extension *extension; /* NULL unless it was asked for */
    const Sum *sum;       /* if not NULL, the result, in place of the estimate */
} Regression;

typedef struct {
    Score score;
    const double *means;
} HeldOut;

/* Of the result. */
HeldOut held_out_of(const Regression *regression);

/* The named link is the identity, so the fit is the generalised linear model. */
bool is_linear_model(const Regression *regression);

/* Standardises the design in place, so it must be filled afresh before a second call. */
planted_status fit_rows(Regression *regression);

/* If the residuals are serially correlated, fits again with runs of rows as groups. */
planted_status allow_for_serial_rows(Regression *regression);

#endif
