#include "random/stream.h"

#include "base/numbers.h"

#include <Random123/philox.h>

/* 256 bits that are a pseudorandom function of the key and the slot. */
static philox4x64_ctr_t key_bits(StreamKey key, uint64_t slot) {
    philox4x64_ctr_t counter = {{key.number, slot, 0, 0}};
    return philox4x64(counter, ((philox4x64_key_t){{key.seed, key.purpose}}));
}

Stream stream_open(StreamKey key) {
    philox4x64_ctr_t bits = key_bits(key, STREAM_LANES);
    return (Stream){.state = {bits.v[0], bits.v[1], bits.v[2], bits.v[3]}};
}

static uint64_t rotate(uint64_t x, int by) {
    return (x << by) | (x >> (64 - by));
}

uint64_t stream_bits(Stream *stream) {
    uint64_t *s = stream->state, a = s[0], b = s[1], c = s[2], d = s[3];
    s[0] = a ^ b ^ d;
    s[1] = a ^ b ^ c;
    s[2] = a ^ c ^ (b << 17);
    s[3] = rotate(b ^ d, 45);
    return rotate(a + d, 23) + a;
}

double stream_uniform(Stream *stream) {
    return ((double)(stream_bits(stream) >> 12) + 0.5) * 0x1p-52;
}

/* Marsaglia's polar method. */
double stream_normal(Stream *stream) {
    stream->has_spare = !stream->has_spare;
    if (!stream->has_spare) return stream->spare_normal;
    double x = 0, y = 0, energy = 1;
    while (energy >= 1) {
        x = 2 * stream_uniform(stream) - 1;
        y = 2 * stream_uniform(stream) - 1;
        energy = x * x + y * y;
    }
    double scale = sqrt(-2 * log(energy) / energy);
    stream->spare_normal = y * scale;
    return x * scale;
}

/* Marsaglia and Tsang's gamma sampler, which needs a shape of at least 1. */
static double stream_gamma(Stream *stream, double shape) {
    double d = shape - 1.0 / 3, c = 1 / sqrt(9 * d);
    for (;;) {
        double z = stream_normal(stream), root = 1 + c * z, cube = root * root * root;
        if (root <= 0) continue;
        double u = stream_uniform(stream);
        if (u < 1 - 0.0331 * square(z * z) || log(u) < z * z / 2 + d * (1 - cube + log(cube)))
            return d * cube;
    }
}

double stream_chi_squared(Stream *stream, double freedom) {
    if (freedom <= 0) return 0;
    if (freedom >= 2) return 2 * stream_gamma(stream, freedom / 2);
    double larger_shape = stream_gamma(stream, freedom / 2 + 1);
    return 2 * larger_shape * pow(stream_uniform(stream), 2 / freedom);
}

int64_t stream_below(Stream *stream, int64_t bound) {
    return smaller((int64_t)(stream_uniform(stream) * (double)bound), bound - 1);
}

void stream_permutation(Stream *stream, int64_t *order, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        int64_t other = stream_below(stream, i + 1);
        if (other < i) order[i] = order[other];
        order[other] = i;
    }
}

void stream_unit_vector(Stream *stream, double *out, int64_t dim) {
    for (int64_t i = 0; i < dim; i++)
        out[i] = stream_normal(stream);
    normalise(out, dim);
}

static void set_lane(LaneStreams *streams, int lane, philox4x64_ctr_t bits) {
    for (int i = 0; i < 4; i++) {
        streams->word[0][i][lane] = (uint32_t)bits.v[i];
        streams->word[1][i][lane] = (uint32_t)(bits.v[i] >> 32);
    }
}

LaneStreams lanes_open(StreamKey key) {
    LaneStreams streams;
    for (int lane = 0; lane < STREAM_LANES; lane++)
        set_lane(&streams, lane, key_bits(key, (uint64_t)lane));
    return streams;
}

void lanes_rekey(LaneStreams *streams, int lane, StreamKey key) {
    set_lane(streams, lane, key_bits(key, 0));
}

/* Marsaglia and Tsang again. With y = z/sqrt(9 d), they accept if an exponential draw passes
 * -3 d (log(1 + y) - y + y^2/2 - y^3/3), and that is below 3 d y^4/(4 (1 - |y|)). The
 * exponential is -log(1 - u), which passes the uniform u, so that few draws need a logarithm. */
void lanes_chi_squared(LaneStreams *streams, Stream *retries, double freedom, float *scratch,
                       float *restrict out, int64_t count) {
    for (int64_t i = 0; freedom < 2 && i < count; i++)
        out[i] = (float)stream_chi_squared(&retries[i % STREAM_LANES], freedom);
    if (freedom < 2) return;
    const float *normals = scratch, *uniforms = scratch + count; /* within sqrt(3) of 0 */
    kernels()->draw(streams, DRAW_NORMAL, scratch, count);
    kernels()->draw(streams, DRAW_UNIFORM, scratch + count, count);
    const double d = freedom / 2 - 1.0 / 3;
    const float scale = (float)(1 / sqrt(9 * d)), size = (float)(2 * d),
                bound = (float)(0.76 * d * sqrt(3));
    for (int64_t first = 0; first < count; first += DRAW_BLOCK) {
        int doubts = 0;
#pragma omp simd reduction(| : doubts)
        for (int64_t i = first; i < first + DRAW_BLOCK; i++) {
            const float y = scale * normals[i];
            out[i] = size * (1 + y) * (1 + y) * (1 + y);
            doubts |= fabsf(uniforms[i]) * (1 - fabsf(y)) <= bound * (y * y) * (y * y);
        }
        for (int64_t i = first; doubts && i < first + DRAW_BLOCK; i++) {
            const double y = scale * normals[i];
            if (y <= -1 || -log1p(-fabsf(uniforms[i]) / sqrt(3)) <
                               -3 * d * (log1p(y) - y + y * y / 2 - y * y * y / 3))
                out[i] = (float)stream_chi_squared(&retries[i % STREAM_LANES], freedom);
        }
    }
}

void draw_normals(StreamKey key, float *out, int64_t count) {
    LaneStreams streams = lanes_open(key);
    kernels()->draw(&streams, DRAW_NORMAL, out, count);
}
