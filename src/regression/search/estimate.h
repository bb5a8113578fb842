/* A direction and its curve, by one of three strategies. */
#ifndef PLANTED_REGRESSION_ESTIMATE_H
#define PLANTED_REGRESSION_ESTIMATE_H

#include "regression/solver/newton.h"

typedef enum {
    STRATEGY_SEARCH,   /* every column, any shape of link */
    STRATEGY_MONOTONE, /* every column, from the linear fit alone: less to overfit with */
    STRATEGY_STEPWISE, /* a few columns, chosen stepwise */
    STRATEGY_COUNT
} Strategy;

typedef struct {
    Strategy strategy;
    int swarms;           /* rounds of random starts: allowed on entry, and needed on return */
    double *coefficients; /* on the dataset's columns; the caller allocates them */
    Sample sample;
    Candidate candidate;
    double freedom; /* of the direction */
    Newton *newton; /* on the sample, for whatever follows the fit */
} Estimate;

/* `sample` holds the rows to use, and all the columns. */
planted_status estimate_direction(const Dataset *dataset, const Sample *sample, Estimate *estimate);

/* Makes the workspace, once the sample is settled. */
planted_status estimate_begin(Estimate *estimate);

/* Forward selection by the extended BIC of Chen and Chen (2008), with backward pruning. Gives the
 * chosen columns, and coefficients on them to start from. */
planted_status select_columns(const Dataset *dataset, Subset rows, Subset *chosen,
                              double *coefficients);

static inline double estimate_index(const Dataset *dataset, const Estimate *estimate, int64_t row) {
    return dot(dataset->x + row * dataset->width, estimate->coefficients, dataset->width);
}

static inline double estimate_mean(const Dataset *dataset, const Estimate *estimate, int64_t row) {
    return family_mean(dataset->family, curve_predict(&estimate->candidate.smooth.curve,
                                                      estimate_index(dataset, estimate, row)));
}

#endif
