/* With few rows almost any direction fits, so starts are compared by their evidence under a ridge.
 */
#ifndef PLANTED_REGRESSION_SEARCH_SHRUNK_H
#define PLANTED_REGRESSION_SEARCH_SHRUNK_H

#include "regression/search/baseline.h"
#include "regression/search/search.h"

/* Starts come from the working response. They are weighed under the target's own likelihood, since
 * least squares would reward a fit for chasing the largest counts. */
typedef struct {
    Sample sample, working;
    const double *effects; /* of the linear components, to start from */
    double *direction;     /* of the best fit so far */
    double criterion;      /* minus twice the logarithm of its evidence, up to a constant */
} Contest;

/* Among these components of the baseline's rows, with no fit yet. */
planted_status contest_begin(const Baseline *baseline, const Whitened *x, Contest *c);

/* Fits from this direction, and keeps the result if it is the best. */
planted_status weigh_start(Contest *c, const double *start);

/* The same from ridge regression, and from message passing. `link` may be NULL. */
planted_status weigh_dense_starts(Contest *c, const Link *link);

/* As `search_direction`, but with message passing too if the rows are few. Under a prior, it gives
 * the direction that the choice of the prior found. */
planted_status find_start(const Baseline *baseline, const Link *link, int random_rounds,
                          Start *start);

#endif
