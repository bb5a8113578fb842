/* With few rows almost any direction fits, so starts are compared by their evidence under a ridge.
 * All of these take a sample of least squares, with no offsets or linear terms. */
#ifndef PLANTED_REGRESSION_SEARCH_SHRUNK_H
#define PLANTED_REGRESSION_SEARCH_SHRUNK_H

#include "regression/search/search.h"

/* The best fit so far. */
typedef struct {
    double *direction;
    double penalty;   /* of its curve */
    double criterion; /* minus twice the logarithm of its evidence, up to a constant */
} Weighed;

/* With no fit yet. */
planted_status weighed_begin(const Sample *sample, Weighed *best);

/* Fits from this direction, and keeps the result if it is the best. */
planted_status weigh_start(const Sample *sample, const double *start, Weighed *best);

/* The same from ridge regression, and from message passing. `link` may be NULL. */
planted_status weigh_dense_starts(const Sample *sample, const Link *link, Weighed *best);

/* As `search_direction`, but with message passing too if the rows are few. Under a prior, it gives
 * the direction that the choice of the prior found. */
planted_status find_start(const Sample *sample, const Link *link, int random_rounds, Start *start);

#endif
