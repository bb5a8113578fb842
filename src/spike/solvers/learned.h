/* Message passing under priors that are learned from the samples themselves. */
#ifndef PLANTED_SPIKE_SOLVERS_LEARNED_H
#define PLANTED_SPIKE_SOLVERS_LEARNED_H

#include "spike/solvers/solution.h"

/* Where it finds no structure, the solutions are PCA's. */
Solver solve_learned;

#endif
