/* Single-precision vectors and products, on the tuned kernels. */
#ifndef PLANTED_LINALG_VECTORS_H
#define PLANTED_LINALG_VECTORS_H

#include "base/arena.h"
#include "kernels/kernels.h"

#include <math.h>

static inline double dot_f32(const float *a, const float *b, int64_t n) {
    return kernels()->dot(a, b, n);
}

static inline double squared_cosine_f32(const float *a, const float *b, int64_t n) {
    const double product = dot_f32(a, b, n);
    return product * product / dot_f32(a, a, n) / dot_f32(b, b, n);
}

/* out = a x + b y; `out` may be x or y. */
static inline void mix_f32(float *out, double a, const float *x, double b, const float *y,
                           int64_t n) {
    kernels()->mix(out, (float)a, x, (float)b, y, n);
}

static inline void scale_f32(float *out, double factor, const float *x, int64_t n) {
    mix_f32(out, factor, x, 0, x, n);
}

static inline void add_scaled_f32(float *y, double factor, const float *x, int64_t n) {
    mix_f32(y, 1, y, factor, x, n);
}

/* Returns the norm that x had. A zero vector stays zero. */
static inline double normalise_f32(float *x, int64_t n) {
    double norm = sqrt(dot_f32(x, x, n));
    if (norm > 0) scale_f32(x, 1 / norm, x, n);
    return norm;
}

/* out = x * y, entry by entry. */
static inline void times_f32(float *out, const float *x, const float *y, int64_t n) {
    kernels()->multiply_add(out, x, y, NULL, n);
}

/* Lays a depth x columns matrix out for repeated use as `Product.packed`. NULL without memory. */
float *pack_matrix(Arena *arena, Strided matrix, int64_t depth, int64_t columns);

/* Completes a symmetric matrix from its lower triangle. */
void mirror_lower(double *matrix, int64_t size);

/* Each entry is summed by one thread in one order, so the result does not depend on `threads`. */
void multiply(Product product, int threads);

#endif
