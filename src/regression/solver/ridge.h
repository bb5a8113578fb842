/* The ridge's part in a Newton step, whether that is full or truncated. */
#ifndef PLANTED_REGRESSION_SOLVER_RIDGE_H
#define PLANTED_REGRESSION_SOLVER_RIDGE_H

#include "regression/solver/newton.h"
#include "regression/solver/penalty.h"

/* What the ridge adds to a parameter's information. */
static inline double ridge_on(const Sample *s, const Candidate *candidate, int64_t parameter) {
    return candidate->ridge > 0 && parameter < s->x.rank
               ? (double)s->response.rows * candidate->ridge * candidate->smooth.steepness /
                     s->x.variances[parameter]
               : 0;
}

/* The ridge is a product of the curve's steepness and the coefficients' size, so it ties them. It
 * takes pulls[i] x direction[k] / variances[k] from B'WJ. */
static inline void ridge_pulls(const Sample *s, const Candidate *candidate, double *pulls) {
    add_steepness(&candidate->smooth.curve, (double)s->response.rows * candidate->ridge, NULL,
                  ZERO(pulls, BAND_SIZE_MAX));
}

#endif
