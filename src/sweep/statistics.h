/* A measure over the trials of a cell, with 95% intervals. What does not exist is NaN. */
#ifndef PLANTED_SWEEP_STATISTICS_H
#define PLANTED_SWEEP_STATISTICS_H

#include "sweep/sweep.h"

enum { MEAN, MEAN_LOW, MEAN_HIGH, MEDIAN, MEDIAN_LOW, MEDIAN_HIGH, OBSERVED, THEORY, STATISTICS };

/* Fills all but THEORY, and overwrites the values. The mean has Student's interval, or Wilson's for
 * a share; the median's comes from order statistics. */
void summarise(MeasureKind kind, double *values, int64_t count, double *out);

#endif
