/* Keyed random number generators (RNGs). Each is named by a seed, a purpose and a number (a trial,
 * a row, ...), so what it draws cannot depend on which thread asks, or when. */
#ifndef PLANTED_RANDOM_RNG_H
#define PLANTED_RANDOM_RNG_H

#include "kernels/kernels.h"

/* New purposes go at the end: their numbers decide what a seed gives. */
typedef enum {
    PURPOSE_DIRECTION,
    PURPOSE_START,
    PURPOSE_INPUTS,
    PURPOSE_RADII,
    PURPOSE_NOISE,
    PURPOSE_WEIGHTS,
    PURPOSE_LATENTS,
    PURPOSE_SHUFFLE,
    PURPOSE_BANK,
    PURPOSE_CHAINS,
    PURPOSE_NULL,
    PURPOSE_SWEEP,
    PURPOSE_FILL,
    PURPOSE_DITHER,
    PURPOSE_SURROGATES,
    PURPOSE_POSTERIOR
} Purpose;

typedef struct {
    uint64_t seed;
    Purpose purpose;
    uint64_t number;
} RngKey;

/* Scalar draws: xoshiro256++, with its state from Philox. */
typedef struct {
    uint64_t state[4];
    double spare_normal;
    bool has_spare;
} Rng;

Rng rng_open(RngKey key);
uint64_t rng_bits(Rng *rng);

/* On the open interval (0, 1). */
double rng_uniform(Rng *rng);
double rng_normal(Rng *rng);
double rng_chi_squared(Rng *rng, double freedom);

/* One of 0, ..., bound - 1. */
int64_t rng_below(Rng *rng, int64_t bound);

/* Fills `order` with a random permutation of 0, ..., count - 1. */
void rng_permutation(Rng *rng, int64_t *order, int64_t count);
void rng_unit_vector(Rng *rng, double *out, int64_t dim);

/* Bulk draws, for the kernels. */
LaneRngs lanes_open(RngKey key);

/* Gives one lane an RNG of its own: the one that lane 0 has under this key. */
void lanes_rekey(LaneRngs *rngs, int lane, RngKey key);

/* Chi-squared draws in rows of RNG_LANES; `count` is a multiple of DRAW_BLOCK. Each lane has a
 * scalar RNG of its own for the rare second try. `scratch` holds twice `count`. */
void lanes_chi_squared(LaneRngs *rngs, Rng *retries, double freedom, float *scratch, float *out,
                       int64_t count);

/* The first `count` standard normals of a key. */
void draw_normals(RngKey key, float *out, int64_t count);

#endif
