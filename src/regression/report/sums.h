/* The directions of any fit, the models that were tried, and a sum's terms. */
#ifndef PLANTED_REGRESSION_REPORT_SUMS_H
#define PLANTED_REGRESSION_REPORT_SUMS_H

#include "regression/fitting.h"

/* For a single index, it follows the report of its direction. */
planted_status report_indices(const Regression *regression);

/* What a trial has, such as "2 indices, additive terms". NULL if memory runs out. */
const char *trial_name(Arena *arena, const Trial *trial);

#endif
