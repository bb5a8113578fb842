/* `--strength steady`: a signal that every sample holds. */
#ifndef PLANTED_SPIKE_STEADY_STEADY_H
#define PLANTED_SPIKE_STEADY_STEADY_H

#include "spike/solvers/solution.h"

/* Tests for the signal, estimates it, and gives the verdict. */
Solver solve_steady;

/* Warns if the rows' mean resembles the prior. The bank must have been drawn. */
planted_status suggest_steady(const Problem *problem);

#endif
