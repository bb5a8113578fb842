/* From the evidence to a p-value, a verdict and a sentence. */
#ifndef PLANTED_SPIKE_DETECTION_VERDICT_H
#define PLANTED_SPIKE_DETECTION_VERDICT_H

#include "spike/detection/evidence.h"
#include "spike/solvers/problem.h"

/* For the first spike, from all of its tests. */
double joint_p_value(const Problem *problem, const Evidence *evidence);

/* Returns whether there is a finding. */
bool report_verdict(const Problem *problem, const Evidence *evidence, bool mismatch);

#endif
