/* Keyed random streams. A stream is named by a seed, a purpose and a number (a trial, a row, ...),
 * so what it draws cannot depend on which thread asks, or when. */
#ifndef PLANTED_RANDOM_STREAM_H
#define PLANTED_RANDOM_STREAM_H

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
} StreamKey;

/* Scalar draws: xoshiro256++, with its state from Philox. */
typedef struct {
    uint64_t state[4];
    double spare_normal;
    bool has_spare;
} Stream;

Stream stream_open(StreamKey key);
uint64_t stream_bits(Stream *stream);

/* On the open interval (0, 1). */
double stream_uniform(Stream *stream);
double stream_normal(Stream *stream);
double stream_chi_squared(Stream *stream, double freedom);

/* One of 0, ..., bound - 1. */
int64_t stream_below(Stream *stream, int64_t bound);

/* Fills `order` with a random permutation of 0, ..., count - 1. */
void stream_permutation(Stream *stream, int64_t *order, int64_t count);
void stream_unit_vector(Stream *stream, double *out, int64_t dim);

/* Bulk draws, for the kernels. */
LaneStreams lanes_open(StreamKey key);

/* Gives one lane a stream of its own: the one that lane 0 has under this key. */
void lanes_rekey(LaneStreams *streams, int lane, StreamKey key);

/* Chi-squared draws in rows of STREAM_LANES; `count` is a multiple of DRAW_BLOCK. Each lane has a
 * scalar stream of its own for the rare second try. `scratch` holds twice `count`. */
void lanes_chi_squared(LaneStreams *streams, Stream *retries, double freedom, float *scratch,
                       float *out, int64_t count);

/* The first `count` standard normals of a key. */
void draw_normals(StreamKey key, float *out, int64_t count);

#endif
