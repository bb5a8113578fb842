/* Whether a spike that was found is one that the prior describes. */
#ifndef PLANTED_SPIKE_DETECTION_MISMATCH_H
#define PLANTED_SPIKE_DETECTION_MISMATCH_H

#include "spike/solvers/solution.h"

/* For a whitened signal of which the prior accounts for this share of the energy. */
bool is_unlike_prior(const Bank *bank, double share);

/* Compares the prior's part of the solutions with the spikes that PCA sees. Where the prior is of
 * no use, solutions without it replace them. */
planted_status check_against_pca(const Problem *problem, Solution *solutions, bool *mismatch);

#endif
