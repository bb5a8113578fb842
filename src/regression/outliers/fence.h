/* Values that stand alone, far from all the others. */
#ifndef PLANTED_REGRESSION_OUTLIERS_FENCE_H
#define PLANTED_REGRESSION_OUTLIERS_FENCE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double low, high, median;
} Fence;

static inline bool is_outside(Fence fence, double value) {
    return value < fence.low || value > fence.high;
}

/* Limits that nearly all values lie well within, judged from a sample of them. */
Fence fence_around(const double *values, int64_t stride, int64_t count);

/* Moves such a fence out until only isolated values lie beyond it, and returns how many do.
 * `scratch` has room for `count` numbers. */
int64_t isolate(const double *values, int64_t stride, int64_t count, double *scratch, Fence *fence);

#endif
