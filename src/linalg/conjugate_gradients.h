/* Conjugate gradients, for a positive semi-definite system that is known by its products. */
#ifndef PLANTED_LINALG_CONJUGATE_GRADIENTS_H
#define PLANTED_LINALG_CONJUGATE_GRADIENTS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t size;
    void (*apply)(const void *context, const float *in, float *out);
    const void *context;
    /* A step lowers x'A x - 2 b'x. The search ends once two in a row gain less than this. */
    double least_gain;
    /* If A is near the identity, |b - A x|^2 is about what is left to gain. The search also ends
     * once that is this share of the gain so far. */
    double unsolved_share;
    int most_steps; /* or 0 for the usual budget */
} Quadratic;

enum { CONJUGATE_GRADIENT_VECTORS = 2 };

/* Adds the solution of A x = b to `x`, and overwrites b. `work` holds so many vectors. False if
 * the steps ran out, or A is singular along one. */
bool conjugate_gradients(const Quadratic *quadratic, float *b, float *x, float *work);

#endif
