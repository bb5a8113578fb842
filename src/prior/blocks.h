/* Operations along the middle axis of a flat tensor. Each `_back` adds a vector-Jacobian product
 * to `to`, given the gradient `from` of what its partner wrote. */
#ifndef PLANTED_PRIOR_BLOCKS_H
#define PLANTED_PRIOR_BLOCKS_H

#include <stdint.h>

/* `outer` blocks, each of `count` runs of `inner` numbers: images, channels and pixels, say. */
typedef struct {
    int64_t outer, count, inner;
} Blocks;

/* Each run gets its own number of `values`, or 0 if that is NULL. */
void blocks_fill(Blocks b, const float *values, float *out);

/* With a scale and a shift for each run. `shifts` may be NULL. */
void blocks_scale(Blocks b, const float *in, const float *scales, const float *shifts, float *out);
void blocks_scale_back(Blocks b, const float *scales, const float *from, float *to);

/* Each adds to `out`, and is the other's adjoint. */
void blocks_add_sum(Blocks b, const float *in, float *out);
void blocks_add_repeats(Blocks b, const float *in, float *out);

void blocks_largest(Blocks b, const float *in, float *out);
void blocks_largest_back(Blocks b, const float *in, const float *out, const float *from, float *to);

/* These need an `inner` of 1. */
void blocks_standardise(Blocks b, double epsilon, const float *in, float *out);
void blocks_standardise_back(Blocks b, double epsilon, const float *in, const float *out,
                             const float *from, float *to);

#endif
