/* Random draws that stay in registers. The logarithm, sine and cosine are Chebyshev interpolants on
 * just the ranges needed, good to 5e-7: a call into a library would spill every register. */
#ifndef PLANTED_KERNELS_SAMPLER_H
#define PLANTED_KERNELS_SAMPLER_H

#include "kernels/kernels.h"
#include "kernels/simd.h"

/* xoshiro128+ (Blackman and Vigna). Its weak lowest bits fall below float32's precision. */
typedef struct {
    Words s[4];
} Xoshiro;

typedef struct {
    Xoshiro first, second;
} Sampler;

typedef struct {
    Floats first, second;
} Pair;

INLINE Sampler sampler_load(const LaneRngs *rngs, int lane) {
    Sampler sampler;
    UNROLL
    for (int i = 0; i < 4; i++) {
        sampler.first.s[i] = (Words)load_ints(&rngs->word[0][i][lane]);
        sampler.second.s[i] = (Words)load_ints(&rngs->word[1][i][lane]);
    }
    return sampler;
}

INLINE void sampler_store(const Sampler *sampler, LaneRngs *rngs, int lane) {
    UNROLL
    for (int i = 0; i < 4; i++) {
        store_ints(&rngs->word[0][i][lane], (Ints)sampler->first.s[i]);
        store_ints(&rngs->word[1][i][lane], (Ints)sampler->second.s[i]);
    }
}

INLINE Words next_words(Xoshiro *x) {
    Words a = x->s[0], b = x->s[1], c = x->s[2], d = x->s[3], mixed = b ^ d;
    x->s[0] = a ^ mixed;
    x->s[1] = a ^ b ^ c;
    x->s[2] = a ^ c ^ (b << 9);
    x->s[3] = (mixed << 11) | (mixed >> 21);
    return a + d;
}

/* A number (1 + excess) 2^exponent, with 1 + excess between sqrt(1/2) and sqrt(2). */
typedef struct {
    Floats excess, exponent;
} Split;

/* Uniform on (0, 1], from the low 31 bits. The least gives a normal of 6.56. */
INLINE Split split_uniform(Words bits) {
    const int32_t root_half = 0x3f3504f3; /* the bits of sqrt(1/2) */
    Ints shifted = (Ints)to_floats((Ints)((bits & ~SIGN_BIT) | 1)) - (root_half + (31 << 23));
    return (Split){(Floats)((shifted & 0x7fffff) + root_half) - 1.0f, to_floats(shifted >> 23)};
}

/* -2 log u */
INLINE Floats chi_squared_2(Split u) {
    Floats f = u.excess, f2 = f * f;
    Floats low = (-1.99999994f + 1.0000075f * f) + f2 * (-0.66669212f + 0.499378139f * f);
    Floats high = (-0.398266958f + 0.345564121f * f) + f2 * (-0.322524958f + 0.197907015f * f);
    return u.exponent * (float)(-2 * M_LN2) + f * (low + (f2 * f2) * high);
}

/* Uniform on [-1, 1]. */
INLINE Floats signed_uniform(Words bits) {
    return to_floats((Ints)bits) * 0x1p-31f;
}

/* Box-Muller on half a circle, at the angle t pi/2. The radius's sign gives the other half. */
INLINE Pair normal_pair(Floats radius, Floats t) {
    Floats s = t * t;
    Floats sine =
        1.57079632f +
        s * (-0.64596376f + s * (0.0796899183f + s * (-0.00467414384f + s * 0.000151671704f)));
    Floats cosine =
        0.999999953f +
        s * (-1.2336982f + s * (0.253650674f + s * (-0.0208105152f + s * 0.000858134467f)));
    return (Pair){radius * cosine, radius * (t * sine)};
}

INLINE Floats single_draw(Words bits, const Draw draw) {
    if (draw == DRAW_UNIFORM) return to_floats((Ints)bits) * (1.7320508f * 0x1p-31f);
    if (draw == DRAW_SIGN) return flip(splat(1), bits);
    return flip(chi_squared_2(split_uniform(bits)) * (float)(M_SQRT1_2 / 2), bits);
}

INLINE Pair draw_pair(Sampler *sampler, const Draw draw) {
    Words first = next_words(&sampler->first), second = next_words(&sampler->second);
    if (draw == DRAW_NORMAL)
        return normal_pair(flip(root(chi_squared_2(split_uniform(first))), first),
                           signed_uniform(second));
    return (Pair){single_draw(first, draw), single_draw(second, draw)};
}

/* A pair of normals is one chain of some sixty cycles, longer than the processor looks ahead. Here
 * each stage has a loop of its own, short enough to overlap and to fit in sixteen registers. */
enum { RUN_PAIRS = 16 };

INLINE void draw_normal_run(Sampler *sampler, int64_t count, Pair *pairs) {
    for (int64_t k = 0; k < count; k++)
        pairs[k] = (Pair){(Floats)next_words(&sampler->first),
                          signed_uniform(next_words(&sampler->second))};
    for (int64_t k = 0; k < count; k++) {
        const Words bits = (Words)pairs[k].first;
        pairs[k].first = flip(root(chi_squared_2(split_uniform(bits))), bits);
    }
    for (int64_t k = 0; k < count; k++)
        pairs[k] = normal_pair(pairs[k].first, pairs[k].second);
}

/* With AVX-512's registers the stages can share one loop, each turn of which moves four pairs on.
 */
typedef struct {
    Split uniform;
    Floats signs, energy, energy_signs, radius, angle;
    Pair ready;
} Pipeline;
_Static_assert(sizeof(Pipeline) == PIPELINE_VECTORS * sizeof(Floats), "SgdBlock keeps a pipeline");

INLINE int pipeline_stages(const Draw draw) {
    return draw == DRAW_NORMAL && LANES == 16 ? 4 : 0;
}

/* Gives the same pairs as `draw_pair`, once `pipeline_fill` has run. */
INLINE Pair pipeline_next(Pipeline *p, Sampler *sampler, const Draw draw) {
    if (pipeline_stages(draw) == 0) return draw_pair(sampler, draw);
    const Pair ready = p->ready;
    p->ready = normal_pair(p->radius, p->angle);
    p->angle = signed_uniform(next_words(&sampler->second));
    p->radius = flip(root(p->energy), (Words)p->energy_signs);
    p->energy = chi_squared_2(p->uniform);
    p->energy_signs = p->signs;
    p->signs = (Floats)next_words(&sampler->first);
    p->uniform = split_uniform((Words)p->signs);
    return ready;
}

INLINE Pipeline pipeline_fill(Sampler *sampler, const Draw draw) {
    Pipeline p = {.ready = {{0}, {0}}};
    const Xoshiro angles = sampler->second;
    for (int turn = 0; turn < pipeline_stages(draw); turn++) {
        if (turn == 2) sampler->second = angles; /* an angle enters two stages after its radius */
        pipeline_next(&p, sampler, draw);
    }
    return p;
}

#endif
