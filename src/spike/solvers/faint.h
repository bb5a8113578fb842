/* Message passing fits an amplitude, and so it fits the noise when the spike is too faint to show.
 * The posterior mean is then the prior's. */
#ifndef PLANTED_SPIKE_SOLVERS_FAINT_H
#define PLANTED_SPIKE_SOLVERS_FAINT_H

#include "spike/solvers/solution.h"

/* Averages a posterior mean with the prior's mean, by the chance that the spike shows at all. */
planted_status allow_for_faint_spike(const Problem *problem, Solution *solution);

#endif
