/* Limits beyond which a value lies far from all the others: Tukey's fences, but set much wider. */
#ifndef PLANTED_REGRESSION_OUTLIERS_FENCE_H
#define PLANTED_REGRESSION_OUTLIERS_FENCE_H

#include <stdint.h>

typedef struct {
    double low, high, median;
} Fence;

Fence fence_around(const double *values, int64_t stride, int64_t count);

#endif
