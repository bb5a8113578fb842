/* The tests of whether there is a spike at all, each used only where its premise holds. */
#ifndef PLANTED_SPIKE_DETECTION_TESTS_H
#define PLANTED_SPIKE_DETECTION_TESTS_H

#include "spike/detection/evidence.h"
#include "spike/solvers/problem.h"
#include "spike/solvers/templates.h"

/* For a spike of varying strength. Call it before a solver fits the noise to its own estimate. */
planted_status test_for_spike(const Problem *problem, Evidence *evidence);

/* The prior's templates for rows under this whitener, which need not be the observation's. */
planted_status prior_templates(const Problem *problem, const Whitener *whitener,
                               Templates *templates);

#endif
