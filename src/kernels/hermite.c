/* The Hermite coefficients of a response along many directions at once, one in each lane. */
#include "kernels/entries.h"
#include "kernels/simd.h"

/* The orthonormal polynomials obey sqrt(k) h_k = t h_(k-1) - sqrt(k - 1) h_(k-2). */
INLINE Floats next_term(const int k, Floats t, Floats last, Floats before) {
    return 1 / sqrtf((float)k) * t * last - sqrtf((float)(k - 1) / (float)k) * before;
}

INLINE void sum_terms(const float *index, const float *y, int64_t rows, Floats *sums) {
    for (int64_t i = 0; i < rows; i++) {
        const Floats t = maximum(minimum(load(index + i * HERMITE_WAYS), splat(HERMITE_LIMIT)),
                                 splat(-HERMITE_LIMIT));
        Floats before = splat(0), last = splat(y[i]);
        UNROLL
        for (int k = 1; k <= HERMITE_DEGREE; k++) {
            const Floats next = next_term(k, t, last, before);
            before = last;
            sums[k - 1] += last = next;
        }
    }
}

/* h_k' = sqrt(k) h_(k-1), and the weights already hold that root. */
INLINE void store_slopes(float *index, const float *y, int64_t rows, const Floats *weights) {
    for (int64_t i = 0; i < rows; i++) {
        const Floats t = load(index + i * HERMITE_WAYS);
        Floats before = splat(0), slope = before,
               last = only(magnitude(t) < HERMITE_LIMIT, splat(y[i]));
        UNROLL
        for (int k = 1; k <= HERMITE_DEGREE; k++) {
            const Floats next = next_term(k, t, last, before);
            slope += weights[k - 1] * last;
            before = last;
            last = next;
        }
        store(index + i * HERMITE_WAYS, slope);
    }
}

void KERNEL(hermite_energy)(float *index, const float *y, int64_t rows, float *energies) {
    for (int way = 0; way < HERMITE_WAYS; way += LANES) {
        Floats sums[HERMITE_DEGREE] = {0}, energy = splat(0);
        sum_terms(index + way, y, rows, sums);
        UNROLL
        for (int k = 1; k <= HERMITE_DEGREE; k++) {
            energy += sums[k - 1] * sums[k - 1] / 2;
            sums[k - 1] *= sqrtf((float)k);
        }
        store(energies + way, energy);
        store_slopes(index + way, y, rows, sums);
    }
}
