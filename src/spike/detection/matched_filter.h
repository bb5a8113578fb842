/* Tests, in white Gaussian noise, whether the data favour the prior's signals. */
#ifndef PLANTED_SPIKE_DETECTION_MATCHED_FILTER_H
#define PLANTED_SPIKE_DETECTION_MATCHED_FILTER_H

#include "spike/solvers/problem.h"

planted_status matched_filter_p_value(const Problem *problem, double *p_value);

#endif
