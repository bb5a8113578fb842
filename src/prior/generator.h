/* A prior's G(x), from a network or from the caller, as solvers see it: in batches, and followed
 * by the noise's whitener. */
#ifndef PLANTED_PRIOR_GENERATOR_H
#define PLANTED_PRIOR_GENERATOR_H

#include "linalg/whitener.h"
#include "prior/prior.h"
#include "prior/tape.h"

typedef struct {
    const planted_prior *prior;
    const Whitener *whitener; /* may be NULL */
    int64_t count;            /* rows in the latest batch */

    Tape *tape;
    float *latents, *unwhitened, *row;
    double *norms;
    planted_error *error;
} Generator;

/* For batches of up to `capacity` rows. NULL if memory runs out. */
Generator *generator_create(Arena *arena, const planted_prior *prior, const Whitener *whitener,
                            int64_t capacity, planted_error *error);

planted_status generator_forward(Generator *generator, const float *latents, int64_t count,
                                 float *outputs);

/* J' cotangent for each row of the latest forward pass. */
planted_status generator_backward(Generator *generator, const float *cotangents, float *gradients);

/* The same pair for g = G/|G|, which is zero where G is. The backward pass takes the outputs that
 * the forward pass gave, and overwrites the cotangents. */
planted_status generator_unit_forward(Generator *generator, const float *latents, int64_t count,
                                      float *units);
planted_status generator_unit_backward(Generator *generator, const float *units, float *cotangents,
                                       float *gradients);

/* Evaluates any number of rows, on several threads where the prior allows. */
planted_status generate(const planted_prior *prior, const float *latents, int64_t count,
                        float *outputs, int threads, Arena *scratch, planted_error *error);

#endif
