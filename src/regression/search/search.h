/* The search for the best direction, whatever the link's shape. */
#ifndef PLANTED_REGRESSION_SEARCH_H
#define PLANTED_REGRESSION_SEARCH_H

#include "regression/solver/newton.h"

/* Searches by least squares, on as few rows as will do. Where nothing stands out it tries up to
 * `*swarms` rounds of random starts, and sets that to the round which won, or 0. */
planted_status search_direction(const Sample *sample, int *swarms, Candidate *best);

/* Twice the log-likelihood ratio that a search of pure noise reaches stays below this many degrees
 * of freedom's worth. */
static inline double search_freedom(int64_t rank) {
    return 6 * ((double)rank + 10);
}

#endif
