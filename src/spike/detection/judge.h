/* `--method auto` for spikes of varying strength: test, estimate, check, and give the verdict. */
#ifndef PLANTED_SPIKE_DETECTION_JUDGE_H
#define PLANTED_SPIKE_DETECTION_JUDGE_H

#include "spike/solvers/solution.h"

/* It also sets the problem's count, which may be open, and makes the solutions. */
planted_status solve_and_judge(Problem *problem, Solution **solutions);

#endif
