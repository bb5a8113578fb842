/* Whether a spike that was found is one that the prior describes. */
#ifndef PLANTED_SPIKE_DETECTION_MISMATCH_H
#define PLANTED_SPIKE_DETECTION_MISMATCH_H

#include "spike/solvers/solution.h"

/* For a whitened signal of which the prior accounts for this share of the energy. */
bool is_unlike_prior(const Bank *bank, double share);

/* Compares the prior's part of the solutions with the spikes that PCA sees. Where PCA's estimates
 * are the better ones, they replace the solutions. */
planted_status check_against_pca(const Problem *problem, Solution *solutions, bool *mismatch);

#endif
