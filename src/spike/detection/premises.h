/* Checks of what the tests assume. One that fails sets the evidence's `doubt`. */
#ifndef PLANTED_SPIKE_DETECTION_PREMISES_H
#define PLANTED_SPIKE_DETECTION_PREMISES_H

#include "spike/detection/evidence.h"
#include "spike/detection/resample.h"
#include "spike/solvers/solution.h"

/* Whether the noise is left to us to judge. A caller who names its model or level vouches for
 * it. */
bool premises_are_checked(const Observation *observation);

/* Every test needs independent rows. */
void check_dependence(const Observation *observation, Evidence *evidence);

/* A resampled test also needs enough of them to reach its level. */
void check_rows(const Observation *observation, const Replicates *replicates, Evidence *evidence);

/* The test by shifts needs stationary noise, apart from the spike along `direction`. */
planted_status check_stationary(const Problem *problem, const float *direction, Evidence *evidence);

/* The prior's test may rightly reject while the estimate has locked on to something else. */
void check_estimate(const Problem *problem, const Solution *solution, Evidence *evidence);

#endif
