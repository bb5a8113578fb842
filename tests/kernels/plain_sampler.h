/* The kernels' sampler, one lane at a time: xoshiro128+ as its authors state it, and libm. */
#ifndef PLANTED_TESTS_KERNELS_PLAIN_SAMPLER_H
#define PLANTED_TESTS_KERNELS_PLAIN_SAMPLER_H

#include "checks.h"

static inline uint32_t plain_word(LaneRngs *rngs, int half, int lane) {
    uint32_t s[4];
    for (int i = 0; i < 4; i++)
        s[i] = rngs->word[half][i][lane];
    uint32_t result = s[0] + s[3], shifted = s[1] << 9;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = s[3] << 11 | s[3] >> 21;
    for (int i = 0; i < 4; i++)
        rngs->word[half][i][lane] = s[i];
    return result;
}

static inline void plain_pair(LaneRngs *rngs, int lane, Draw draw, double *pair) {
    double signs[2], uniforms[2], exponentials[2];
    for (int half = 0; half < 2; half++) {
        uint32_t word = plain_word(rngs, half, lane);
        signs[half] = word >> 31 ? -1 : 1;
        uniforms[half] = (int32_t)word / 0x1p31;
        exponentials[half] = -log(((word & 0x7fffffff) | 1) / 0x1p31);
        pair[half] = draw == DRAW_UNIFORM
                         ? sqrt(3) * uniforms[half]
                         : signs[half] * (draw == DRAW_SIGN ? 1 : exponentials[half] / sqrt(2));
    }
    if (draw != DRAW_NORMAL) return;
    pair[0] = signs[0] * sqrt(2 * exponentials[0]) * cos(M_PI_2 * uniforms[1]);
    pair[1] = signs[0] * sqrt(2 * exponentials[0]) * sin(M_PI_2 * uniforms[1]);
}

/* Fills whole blocks, as the `draw` kernel lays them out. */
static inline void plain_blocks(LaneRngs *rngs, Draw draw, double *out, int64_t count) {
    for (int64_t first = 0; first < count; first += DRAW_BLOCK)
        for (int lane = 0; lane < RNG_LANES; lane++) {
            double pair[2];
            plain_pair(rngs, lane, draw, pair);
            out[first + lane] = pair[0];
            out[first + RNG_LANES + lane] = pair[1];
        }
}

#endif
