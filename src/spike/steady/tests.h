/* Randomisation tests for a steady signal: by sign flips, or by permutation against a
 * background. */
#ifndef PLANTED_SPIKE_STEADY_TESTS_H
#define PLANTED_SPIKE_STEADY_TESTS_H

#include "spike/detection/evidence.h"
#include "spike/solvers/problem.h"
#include "spike/steady/mean.h"

/* Sets `general_p`. */
planted_status test_mean_for_any_shape(const Observation *observation, const Sums *sums,
                                       Evidence *evidence);

/* Sets `prior_p`. */
planted_status test_mean_for_prior(const Problem *problem, const Sums *sums, Evidence *evidence);

#endif
