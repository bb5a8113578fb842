/* The deviance to second order in a curve's coefficients. */
#ifndef PLANTED_REGRESSION_SOLVER_EXPANSION_H
#define PLANTED_REGRESSION_SOLVER_EXPANSION_H

#include "link/curve.h"
#include "regression/data/response.h"

/* For a change d in the coefficients, the deviance is about deviance - 2 gradient'd + d'gram d. The
 * gradient is that of the log-likelihood. */
typedef struct {
    Band gram;
    double gradient[BAND_SIZE_MAX], deviance;
    double information; /* summed over the rows */
} Expansion;

Expansion expand(const Response *response, const float *index, const Curve *curve);

static inline bool expansion_is_exact(const Response *response, const Curve *curve) {
    return family_traits(response->family).is_least_squares && !curve->link;
}

#endif
