/* `--method auto` for a spike of varying strength: test, estimate, check, and give the verdict. */
#ifndef PLANTED_SPIKE_DETECTION_JUDGE_H
#define PLANTED_SPIKE_DETECTION_JUDGE_H

#include "spike/solvers/solution.h"

Solver solve_and_judge;

#endif
