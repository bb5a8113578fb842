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

INLINE Sampler sampler_load(const LaneStreams *streams, int lane) {
    Sampler sampler;
    UNROLL
    for (int i = 0; i < 4; i++) {
        sampler.first.s[i] = (Words)load_ints(&streams->word[0][i][lane]);
        sampler.second.s[i] = (Words)load_ints(&streams->word[1][i][lane]);
    }
    return sampler;
}

INLINE void sampler_store(const Sampler *sampler, LaneStreams *streams, int lane) {
    UNROLL
    for (int i = 0; i < 4; i++) {
        store_ints(&streams->word[0][i][lane], (Ints)sampler->first.s[i]);
        store_ints(&streams->word[1][i][lane], (Ints)sampler->second.s[i]);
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

/* -2 log u for u uniform on (0, 1], from the low 31 bits. The least u gives a normal of 6.66. */
INLINE Floats chi_squared_2(Words bits) {
    const int32_t root_half = 0x3f3504f3; /* the bits of sqrt(1/2) */
    Floats u = to_floats((Ints)(bits & ~SIGN_BIT)) * 0x1p-31f + 0x1p-32f;
    Ints shifted = (Ints)u - root_half;
    Floats f = (Floats)((shifted & 0x7fffff) + root_half) - 1.0f, f2 = f * f;
    Floats low = (-1.99999994f + 1.0000075f * f) + f2 * (-0.66669212f + 0.499378139f * f);
    Floats high = (-0.398266958f + 0.345564121f * f) + f2 * (-0.322524958f + 0.197907015f * f);
    return to_floats(shifted >> 23) * (float)(-2 * M_LN2) + f * (low + (f2 * f2) * high);
}

/* Box-Muller on half a circle; the spare bit of the radius gives the other half. */
INLINE Pair normal_pair(Words radial, Words angular) {
    Floats radius = flip(root(chi_squared_2(radial)), radial);
    Floats t = to_floats((Ints)angular) * 0x1p-31f, s = t * t; /* the angle is t pi/2 */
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
    return flip(chi_squared_2(bits) * (float)(M_SQRT1_2 / 2), bits);
}

INLINE Pair draw_pair(Sampler *sampler, const Draw draw) {
    Words first = next_words(&sampler->first), second = next_words(&sampler->second);
    if (draw == DRAW_NORMAL) return normal_pair(first, second);
    return (Pair){single_draw(first, draw), single_draw(second, draw)};
}

#endif
