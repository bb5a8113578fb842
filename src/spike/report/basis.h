/* The order and the basis in which several spikes are reported. */
#ifndef PLANTED_SPIKE_REPORT_BASIS_H
#define PLANTED_SPIKE_REPORT_BASIS_H

#include "spike/solvers/solution.h"

/* Orders restored solutions by amplitude, findings first. If their basis is the orthogonal one, it
 * makes them so in the user's coordinates. */
planted_status arrange_solutions(const Problem *problem, Solution *solutions);

#endif
