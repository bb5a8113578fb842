/* A spline's least squares, from the moments of the rows in each segment. */
#ifndef PLANTED_REGRESSION_SOLVER_SEGMENT_MOMENTS_H
#define PLANTED_REGRESSION_SOLVER_SEGMENT_MOMENTS_H

#include "regression/solver/expansion.h"

/* `expand`, for a spline under the Gaussian family. */
Expansion expand_by_moments(const Response *response, const float *index, const Curve *curve);

#endif
