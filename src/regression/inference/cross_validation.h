/* Tries strategies on held-out rows. A group's rows are held out together. */
#ifndef PLANTED_REGRESSION_INFERENCE_CROSS_VALIDATION_H
#define PLANTED_REGRESSION_INFERENCE_CROSS_VALIDATION_H

#include "regression/inference/held_out.h"
#include "regression/search/estimate.h"

/* The usual compromise between the time taken and the share of rows that each fit loses. */
enum { FOLDS = 5 };

typedef struct {
    /* Each fold repeats these from nothing, search included. The line is always among them. */
    bool repeats[STRATEGY_COUNT];
    int random_rounds;
    /* Shortcuts, for folds that only choose among curves, because the line's signal is clear. */
    bool searches_near_line; /* from least squares alone */
    bool drops_hopeless;     /* a curve that is far behind the bent line in the first fold */

    /* Otherwise each fold refits these two, from where the whole table left them. That is much
     * quicker, and fair only if the held-out rows cannot have chosen the optimum. */
    const Estimate *line, *curve;
} ValidationPlan;

typedef struct {
    const double *means; /* for each row, or NaN if it was never held out; NULL if not tried */
    Score score;
    double p_value;             /* against the model without an index; NaN for a refit */
    const double *coefficients; /* a row for each fold that was run */
    int folds;
    const int *fold_of;           /* each row */
    const double *baseline_means; /* of the model without an index; NULL for a refit */
} Validation;

/* Gives an outcome for each strategy. */
planted_status cross_validate(const Task *task, ValidationPlan plan, Validation *outcomes);

/* Whether held-out means say more of the response than the baseline's do. */
planted_status test_held_out(const Dataset *dataset, const double *baseline_means,
                             const double *means, double *p_value);

/* The direction's squared error in radians, by how far the folds move it. */
planted_status jackknife_angle(const Validation *validation, const Estimate *whole,
                               double *squared_angle);

#endif
