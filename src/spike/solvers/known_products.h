/* The products that message passing has already taken. Its iterates settle, so a new one lies
 * almost within the span of the earlier ones, and its product needs no pass over the data. */
#ifndef PLANTED_SPIKE_SOLVERS_KNOWN_PRODUCTS_H
#define PLANTED_SPIKE_SOLVERS_KNOWN_PRODUCTS_H

#include "spike/observation.h"

typedef struct {
    Observation *observation;
    int count, capacity;
    float *basis, *images; /* orthonormal rows, and their products */
    float *outside;
} KnownProducts;

/* For so many spikes. The capacity is 0 where a product may not be guessed, or is cheap anyway. */
planted_status known_products_create(Observation *observation, int spikes, KnownProducts *known);

/* As `observation_matrix` does. */
planted_status known_products_apply(KnownProducts *known, const float *in, int64_t count,
                                    float *out);

#endif
