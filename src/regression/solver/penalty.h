/* The quadratic penalties on a curve's coefficients. */
#ifndef PLANTED_REGRESSION_SOLVER_PENALTY_H
#define PLANTED_REGRESSION_SOLVER_PENALTY_H

#include "regression/solver/smooth.h"

/* Each returns its weight times the form c'Pc. If they are not NULL, it also adds the weight times
 * P to `matrix`, and takes the weight times Pc from `gradient`. A named link has neither. */
double add_roughness(const Curve *curve, double weight, Band *matrix, double *gradient);
double add_steepness(const Curve *curve, double weight, Band *matrix, double *gradient);

/* The same for a weight on the square of one difference, c[at + 1] - c[at]. */
double add_difference(const double *coefficients, int at, double weight, Band *matrix,
                      double *gradient);

/* Both, as the smooth weighs them for so many rows. */
double add_penalties(const Smooth *smooth, int64_t rows, Band *matrix, double *gradient);

#endif
