/* The landscape of inputs that have no closed form, along great circles through theta*. */
#ifndef PLANTED_SGD_THEORY_MONTE_CARLO_H
#define PLANTED_SGD_THEORY_MONTE_CARLO_H

#include "sgd/inputs.h"
#include "sgd/rule.h"

/* Fills `loss` and `drift` at the overlaps, and reports their errors and how far the inputs are
 * from Gaussian. Gives the largest overlap at which the drift is clearly negative, or 0. */
planted_status sample_landscape(const Job *job, const Rule *rule, const Inputs *inputs,
                                const double *overlaps, int64_t points, double *loss, double *drift,
                                double *basin_edge);

#endif
