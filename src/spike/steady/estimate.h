/* The two ways to denoise the rows' mean. */
#ifndef PLANTED_SPIKE_STEADY_ESTIMATE_H
#define PLANTED_SPIKE_STEADY_ESTIMATE_H

#include "spike/solvers/solution.h"
#include "spike/steady/mean.h"

/* Assumes only that the signal is smooth. */
planted_status shrink_smoothly(const Observation *observation, const Sums *sums, const float *mean,
                               Solution *solution);

/* The posterior mean, from the whitened mean and its noise's variance. `described_share` becomes
 * the share of the signal's energy that the prior accounts for. */
planted_status denoise_by_prior(const Problem *problem, const float *white, double variance,
                                Solution *solution, double *described_share);

#endif
