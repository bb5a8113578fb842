/* A direction and its curve, by one of three strategies. */
#ifndef PLANTED_REGRESSION_SEARCH_ESTIMATE_H
#define PLANTED_REGRESSION_SEARCH_ESTIMATE_H

#include "regression/solver/newton.h"

typedef enum {
    STRATEGY_SEARCH,   /* every column, any shape of link */
    STRATEGY_MONOTONE, /* every column, starting only from least squares, which overfits less */
    STRATEGY_STEPWISE, /* a few columns, chosen stepwise */
    STRATEGY_COUNT
} Strategy;

/* With fewer rows than this for each component, only a fit with a ridge is tried. At two, the
 * estimation error of least squares is already as large as the noise. */
enum { UNPENALISED_ROWS_PER_COMPONENT = 2 };

typedef struct {
    /* The caller sets these three. */
    Strategy strategy;
    int random_rounds;    /* the most rounds of random starts that a search may try */
    double *coefficients; /* room for one on each of the dataset's columns */

    bool random_starts_helped;
    Sample sample;
    Candidate candidate;
    double freedom; /* of the direction */
    Newton *newton; /* on the sample, for whatever follows the fit */
} Estimate;

/* `sample` holds the rows to use, and all the columns. */
planted_status estimate_direction(const Dataset *dataset, const Sample *sample, Estimate *estimate);

/* Makes the workspace, once the sample is settled. */
planted_status estimate_begin(Estimate *estimate);

static inline double estimate_index(const Dataset *dataset, const Estimate *estimate, int64_t row) {
    return dot(dataset->x + row * dataset->width, estimate->coefficients, dataset->width);
}

static inline double estimate_mean(const Dataset *dataset, const Estimate *estimate, int64_t row) {
    return family_mean(dataset->family, curve_predict(&estimate->candidate.smooth.curve,
                                                      estimate_index(dataset, estimate, row)));
}

#endif
