#include "random/rng.h"

#include "base/numbers.h"

#include <Random123/philox.h>

/* 256 bits that are a pseudorandom function of the key and the slot. */
static philox4x64_ctr_t key_bits(RngKey key, uint64_t slot) {
    philox4x64_ctr_t counter = {{key.number, slot, 0, 0}};
    return philox4x64(counter, ((philox4x64_key_t){{key.seed, key.purpose}}));
}

Rng rng_open(RngKey key) {
    philox4x64_ctr_t bits = key_bits(key, RNG_LANES);
    return (Rng){.state = {bits.v[0], bits.v[1], bits.v[2], bits.v[3]}};
}

static uint64_t rotate(uint64_t x, int by) {
    return (x << by) | (x >> (64 - by));
}

uint64_t rng_bits(Rng *rng) {
    uint64_t *s = rng->state, a = s[0], b = s[1], c = s[2], d = s[3];
    s[0] = a ^ b ^ d;
    s[1] = a ^ b ^ c;
    s[2] = a ^ c ^ (b << 17);
    s[3] = rotate(b ^ d, 45);
    return rotate(a + d, 23) + a;
}

double rng_uniform(Rng *rng) {
    return ((double)(rng_bits(rng) >> 12) + 0.5) * 0x1p-52;
}

/* Marsaglia's polar method. */
double rng_normal(Rng *rng) {
    rng->has_spare = !rng->has_spare;
    if (!rng->has_spare) return rng->spare_normal;
    double x = 0, y = 0, energy = 1;
    while (energy >= 1) {
        x = 2 * rng_uniform(rng) - 1;
        y = 2 * rng_uniform(rng) - 1;
        energy = x * x + y * y;
    }
    double scale = sqrt(-2 * log(energy) / energy);
    rng->spare_normal = y * scale;
    return x * scale;
}

/* Marsaglia and Tsang's gamma sampler, which needs a shape of at least 1. */
static double rng_gamma(Rng *rng, double shape) {
    double d = shape - 1.0 / 3, c = 1 / sqrt(9 * d);
    for (;;) {
        double z = rng_normal(rng), root = 1 + c * z, cube = root * root * root;
        if (root <= 0) continue;
        double u = rng_uniform(rng);
        if (u < 1 - 0.0331 * square(z * z) || log(u) < z * z / 2 + d * (1 - cube + log(cube)))
            return d * cube;
    }
}

double rng_chi_squared(Rng *rng, double freedom) {
    if (freedom <= 0) return 0;
    if (freedom >= 2) return 2 * rng_gamma(rng, freedom / 2);
    double larger_shape = rng_gamma(rng, freedom / 2 + 1);
    return 2 * larger_shape * pow(rng_uniform(rng), 2 / freedom);
}

int64_t rng_below(Rng *rng, int64_t bound) {
    return smaller((int64_t)(rng_uniform(rng) * (double)bound), bound - 1);
}

void rng_permutation(Rng *rng, int64_t *order, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        int64_t other = rng_below(rng, i + 1);
        if (other < i) order[i] = order[other];
        order[other] = i;
    }
}

void rng_unit_vector(Rng *rng, double *out, int64_t dim) {
    for (int64_t i = 0; i < dim; i++)
        out[i] = rng_normal(rng);
    normalise(out, dim);
}

static void set_lane(LaneRngs *rngs, int lane, philox4x64_ctr_t bits) {
    for (int i = 0; i < 4; i++) {
        rngs->word[0][i][lane] = (uint32_t)bits.v[i];
        rngs->word[1][i][lane] = (uint32_t)(bits.v[i] >> 32);
    }
}

LaneRngs lanes_open(RngKey key) {
    LaneRngs rngs;
    for (int lane = 0; lane < RNG_LANES; lane++)
        set_lane(&rngs, lane, key_bits(key, (uint64_t)lane));
    return rngs;
}

void lanes_rekey(LaneRngs *rngs, int lane, RngKey key) {
    set_lane(rngs, lane, key_bits(key, 0));
}

/* The same sampler in bulk. With y = z/sqrt(9 d), it accepts if an exponential draw passes
 * -3 d (log(1 + y) - y + y^2/2 - y^3/3), and that is below 3 d y^4/(4 (1 - |y|)). The
 * exponential is -log(1 - u), which passes the uniform u, so that few draws need a logarithm. */
void lanes_chi_squared(LaneRngs *rngs, Rng *retries, double freedom, float *scratch,
                       float *restrict out, int64_t count) {
    for (int64_t i = 0; freedom < 2 && i < count; i++)
        out[i] = (float)rng_chi_squared(&retries[i % RNG_LANES], freedom);
    if (freedom < 2) return;
    const float *normals = scratch, *uniforms = scratch + count; /* within sqrt(3) of 0 */
    kernels()->draw(rngs, DRAW_NORMAL, scratch, count);
    kernels()->draw(rngs, DRAW_UNIFORM, scratch + count, count);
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
                out[i] = (float)rng_chi_squared(&retries[i % RNG_LANES], freedom);
        }
    }
}

void draw_normals(RngKey key, float *out, int64_t count) {
    LaneRngs rngs = lanes_open(key);
    kernels()->draw(&rngs, DRAW_NORMAL, out, count);
}
