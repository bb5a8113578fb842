/* Circular shifts of a signal. */
#ifndef PLANTED_SPIKE_DATA_SHIFTS_H
#define PLANTED_SPIKE_DATA_SHIFTS_H

#include "base/shape.h"

/* By so many places along each axis. */
void roll(const Shape *shape, const int64_t *steps, const float *in, float *out);

/* Writes `count` copies, whose shifts cover a sample evenly. `count` + 1 is not a multiple of 7. */
void spread_copies(const Shape *shape, const float *signal, int count, float *copies);

#endif
