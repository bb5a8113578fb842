/* Writes the solutions into the job's result, in the user's units. */
#ifndef PLANTED_SPIKE_REPORT_REPORT_H
#define PLANTED_SPIKE_REPORT_REPORT_H

#include "spike/solvers/solution.h"

planted_status report_solutions(const Problem *problem, Solution *solutions);

#endif
