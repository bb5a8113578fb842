/* Takes a solution from whitened coordinates back to the user's. */
#ifndef PLANTED_SPIKE_REPORT_RESTORE_H
#define PLANTED_SPIKE_REPORT_RESTORE_H

#include "spike/solvers/solution.h"

planted_status estimate_create(const Job *job, int64_t length, Estimate *estimate);

/* Fills the solution's `estimate`. */
planted_status restore_solution(const Problem *problem, Solution *solution);

#endif
