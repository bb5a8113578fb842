/* Takes a solution from whitened coordinates back to the user's. */
#ifndef PLANTED_SPIKE_REPORT_RESTORE_H
#define PLANTED_SPIKE_REPORT_RESTORE_H

#include "spike/solvers/solution.h"

/* Fills the solution's `estimate`. */
planted_status restore_solution(const Problem *problem, Solution *solution);

#endif
