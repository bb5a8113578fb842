/* One vocabulary of vectors for every instruction set. Operators come from the compiler's vector
 * extension; this file adds the few things that need an intrinsic. */
#ifndef PLANTED_KERNELS_SIMD_H
#define PLANTED_KERNELS_SIMD_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(KERNEL_AVX512)
#include <immintrin.h>
#define SIMD_NAME "avx512"
#define LANES 16
#elif defined(KERNEL_AVX2)
#include <immintrin.h>
#define SIMD_NAME "avx2"
#define LANES 8
#elif defined(KERNEL_NEON)
#include <arm_neon.h>
#define SIMD_NAME "neon"
#define LANES 4
#else
#define SIMD_NAME "portable"
#define LANES 4
#endif

#if defined(KERNEL_AVX512) || defined(KERNEL_NEON)
#define REGISTERS 32
#else
#define REGISTERS 16
#endif

/* A product's tile of sums fills three quarters of them. */
#define TILE_ROWS (REGISTERS / 4)
#define TILE_VECTORS 3

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

typedef float Floats __attribute__((vector_size(4 * LANES)));
typedef int32_t Ints __attribute__((vector_size(4 * LANES)));
typedef uint32_t Words __attribute__((vector_size(4 * LANES)));

#define SIGN_BIT 0x80000000u

INLINE Floats splat(float x) {
    return x - (Floats){0};
}

INLINE Floats load(const float *from) {
    Floats v;
    memcpy(&v, from, sizeof v);
    return v;
}

INLINE void store(float *to, Floats v) {
    memcpy(to, &v, sizeof v);
}

INLINE Ints load_ints(const void *from) {
    Ints v;
    memcpy(&v, from, sizeof v);
    return v;
}

INLINE void store_ints(void *to, Ints v) {
    memcpy(to, &v, sizeof v);
}

/* All bits set in the first `count` lanes. */
INLINE Ints first_lanes(int64_t count) {
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_ints(numbers) < (int32_t)(count < 0 ? 0 : count > LANES ? LANES : count);
}

INLINE Floats only(Ints mask, Floats v) {
    return (Floats)(mask & (Ints)v);
}

INLINE Floats choose(Ints mask, Floats yes, Floats no) {
    return (Floats)((mask & (Ints)yes) | (~mask & (Ints)no));
}

INLINE Floats magnitude(Floats v) {
    return (Floats)((Words)v & ~SIGN_BIT);
}

/* Negates the lanes whose word has its top bit set. */
INLINE Floats flip(Floats v, Words signs) {
    return (Floats)((Words)v ^ (signs & SIGN_BIT));
}

INLINE Floats to_floats(Ints v) {
    return __builtin_convertvector(v, Floats);
}

/* `load_part` and `store_part` touch only the first `count` lanes, 0 < count < LANES.
 * `maximum` and `minimum` give their second argument if either is NaN. */
#if defined(KERNEL_AVX512)

INLINE Floats load_part(const float *from, int64_t count) {
    return _mm512_maskz_loadu_ps((__mmask16)((1u << count) - 1), from);
}

INLINE void store_part(float *to, Floats v, int64_t count) {
    _mm512_mask_storeu_ps(to, (__mmask16)((1u << count) - 1), v);
}

INLINE Floats root(Floats v) {
    return _mm512_sqrt_ps(v);
}

INLINE Floats maximum(Floats a, Floats b) {
    return _mm512_max_ps(a, b);
}

INLINE Floats minimum(Floats a, Floats b) {
    return _mm512_min_ps(a, b);
}

INLINE float total(Floats v) {
    return _mm512_reduce_add_ps(v);
}

#elif defined(KERNEL_AVX2)

INLINE Floats load_part(const float *from, int64_t count) {
    return _mm256_maskload_ps(from, (__m256i)first_lanes(count));
}

/* AMD's processors take some forty operations over a masked store. */
INLINE void store_part(float *to, Floats v, int64_t count) {
    __m128 rest = _mm256_castps256_ps128(v);
    if (count & 4) {
        _mm_storeu_ps(to, rest);
        rest = _mm256_extractf128_ps(v, 1);
    }
    if (count & 2) {
        _mm_storeu_si64(to + (count & 4), _mm_castps_si128(rest));
        rest = _mm_movehl_ps(rest, rest);
    }
    if (count & 1) to[count - 1] = rest[0];
}

INLINE Floats root(Floats v) {
    return _mm256_sqrt_ps(v);
}

INLINE Floats maximum(Floats a, Floats b) {
    return _mm256_max_ps(a, b);
}

INLINE Floats minimum(Floats a, Floats b) {
    return _mm256_min_ps(a, b);
}

INLINE float total(Floats v) {
    __m128 half = _mm256_castps256_ps128(v) + _mm256_extractf128_ps(v, 1);
    half += _mm_movehl_ps(half, half);
    return half[0] + half[1];
}

#else

INLINE Floats load_part(const float *from, int64_t count) {
    Floats v = {0};
    for (int lane = 0; lane < count; lane++)
        v[lane] = from[lane];
    return v;
}

INLINE void store_part(float *to, Floats v, int64_t count) {
    for (int lane = 0; lane < count; lane++)
        to[lane] = v[lane];
}

INLINE Floats maximum(Floats a, Floats b) {
    return choose(a > b, a, b);
}

INLINE Floats minimum(Floats a, Floats b) {
    return choose(a < b, a, b);
}

#if defined(KERNEL_NEON)
INLINE Floats root(Floats v) {
    return vsqrtq_f32(v);
}
INLINE float total(Floats v) {
    return vaddvq_f32(v);
}
#else
INLINE Floats root(Floats v) {
    return (Floats){sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3])};
}
INLINE float total(Floats v) {
    return (v[0] + v[2]) + (v[1] + v[3]);
}
#endif

#endif

/* Writes the totals of four vectors, with the bits that `total` gives. */
INLINE void store_totals(float *to, const Floats *v) {
#if defined(KERNEL_AVX2)
    const Floats first = _mm256_permute2f128_ps(v[0], v[2], 0x20) +
                         _mm256_permute2f128_ps(v[0], v[2], 0x31),
                 second = _mm256_permute2f128_ps(v[1], v[3], 0x20) +
                          _mm256_permute2f128_ps(v[1], v[3], 0x31),
                 pairs = _mm256_shuffle_ps(first, second, 0x44) +
                         _mm256_shuffle_ps(first, second, 0xee);
    _mm_storeu_ps(to, _mm_hadd_ps(_mm256_castps256_ps128(pairs), _mm256_extractf128_ps(pairs, 1)));
#else
    for (int k = 0; k < 4; k++)
        to[k] = total(v[k]);
#endif
}

/* Up to a whole vector. With a constant count the test disappears. */
INLINE Floats load_some(const float *from, int64_t count) {
    return count >= LANES ? load(from) : load_part(from, count);
}

INLINE void store_some(float *to, Floats v, int64_t count) {
    if (count >= LANES)
        store(to, v);
    else
        store_part(to, v, count);
}

/* Runs the statement for each vector of [0, n), with `at` its offset and `some` its lane count.
 * The whole vectors get a loop of their own, free of masks. */
#define EACH_VECTOR(n, ...)                      \
    do {                                         \
        int64_t at = 0;                          \
        for (; at + LANES <= (n); at += LANES) { \
            const int64_t some = LANES;          \
            __VA_ARGS__;                         \
        }                                        \
        if (at < (n)) {                          \
            const int64_t some = (n)-at;         \
            __VA_ARGS__;                         \
        }                                        \
    } while (0)

#endif
