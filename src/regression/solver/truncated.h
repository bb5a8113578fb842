/* A truncated Newton step (Dembo and Steihaug, 1983), which never forms the information.
 *
 * Forming it costs rows x rank^2. But the components are white, so it is near a multiple of the
 * identity, and conjugate gradients need only a few products, at rows x rank each. */
#ifndef PLANTED_REGRESSION_SOLVER_TRUNCATED_H
#define PLANTED_REGRESSION_SOLVER_TRUNCATED_H

#include "regression/solver/newton.h"

/* NULL for a sample whose steps are better taken in full, or if memory runs out. */
Truncated *truncated_create(const Sample *sample);

/* Sets the gradient, for a candidate whose curve was just fitted. */
void truncated_linearise(Newton *newton, const Candidate *candidate);

/* Replaces the tangent vector in `step` by the damped system's solution for it. False if that would
 * cost more than a full step. */
bool truncated_solve(Newton *newton, const Candidate *candidate);

/* An estimate of `newton_freedom` from the rows' weights alone. */
double truncated_freedom(const Newton *newton, const Candidate *candidate);

#endif
