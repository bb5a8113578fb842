/* The values and slopes of every Function, on vectors. */
#ifndef PLANTED_KERNELS_FUNCTIONS_H
#define PLANTED_KERNELS_FUNCTIONS_H

#include "kernels/programs.h"
#include "kernels/simd.h"

#if defined(KERNEL_AVX512)
#include <sleef.h>
#define ELEMENTARY(name, accuracy)                       \
    INLINE Floats vector_##name(Floats x) {              \
        return Sleef_##name##f16_##accuracy##avx512f(x); \
    }
#elif defined(KERNEL_AVX2)
#include <sleef.h>
#define ELEMENTARY(name, accuracy)                   \
    INLINE Floats vector_##name(Floats x) {          \
        return Sleef_##name##f8_##accuracy##avx2(x); \
    }
#elif defined(KERNEL_NEON)
#include <sleef.h>
#define ELEMENTARY(name, accuracy)                      \
    INLINE Floats vector_##name(Floats x) {             \
        return Sleef_##name##f4_##accuracy##advsimd(x); \
    }
#else
#define ELEMENTARY(name, accuracy)                                                   \
    INLINE Floats vector_##name(Floats x) {                                          \
        return (Floats){name##f(x[0]), name##f(x[1]), name##f(x[2]), name##f(x[3])}; \
    }
#endif

ELEMENTARY(exp, u10)
ELEMENTARY(log, u35)
ELEMENTARY(log1p, u10)
ELEMENTARY(tanh, u35)
ELEMENTARY(sin, u35)
ELEMENTARY(cos, u35)

/* A minimax ratio of polynomials, good to 4e-7 of the value, and ten times as fast as SLEEF's.
 * Beyond its range erf rounds to 1. */
INLINE Floats vector_erf(Floats x) {
    const Floats s = x * x, s2 = s * s;
    const Floats above = (1.12837911f + 0.190407738f * s) +
                         s2 * ((0.0527488962f + 0.00376567291f * s) +
                               s2 * (0.000284884271f + 2.05008087e-06f * s)),
                 below =
                     (1.0f + 0.502077222f * s) + s2 * ((0.114109643f + 0.0149693275f * s) +
                                                       s2 * (0.0011625496f + 3.80917299e-05f * s));
    return choose(magnitude(x) > 3.92f, flip(splat(1), (Words)x), x * above / below);
}

/* exp(-x^2), as 2^whole times a Chebyshev interpolant of 2^rest that is good to 2e-7. A call into
 * SLEEF would spill every register. The floor of 2^-60 keeps its square from being denormal. */
INLINE Floats bell(Floats x) {
    const Floats power = maximum(splat(-60), x * x * (float)-M_LOG2E);
    const Ints whole = __builtin_convertvector(maximum(power, splat(-60)) - 0.5f, Ints);
    const Floats r = power - to_floats(whole), r2 = r * r;
    return ((1.00000008f + 0.693147188f * r) + r2 * ((0.240221075f + 0.0555035711f * r) +
                                                     r2 * (0.00967603192f + 0.00133908634f * r))) *
           (Floats)((whole + 127) << 23);
}

/* The cap keeps results, and their squares, clear of the slow denormal range. */
INLINE Floats sigmoid(Floats x) {
    return 1.0f / (1.0f + vector_exp(minimum(splat(40), -x)));
}

INLINE Floats normal_cdf(Floats x) {
    return 0.5f + 0.5f * vector_erf(x * (float)M_SQRT1_2);
}

#define GELU_SCALE 0.7978845608f /* sqrt(2 / pi) */
#define GELU_CUBIC 0.044715f

INLINE Floats gelu_gate(Floats x) {
    return sigmoid(2 * GELU_SCALE * (x + GELU_CUBIC * x * x * x));
}

static inline Floats power(Floats x, float exponent) {
    if (exponent != floorf(exponent) || fabsf(exponent) > 1e6f)
        return vector_exp(exponent * vector_log(x));
    Floats result = splat(1);
    for (int left = (int)fabsf(exponent); left; left >>= 1, x *= x)
        if (left & 1) result *= x;
    return exponent < 0 ? 1.0f / result : result;
}

/* The limit holds a damaged file's degree. */
static inline Floats hermite(Floats x, float degree) {
    Floats last = splat(1), before = {0};
    for (int k = 1; k <= LINK_DEGREE_MAX && (float)k <= degree; k++) {
        const Floats next = (x * last - sqrtf((float)(k - 1)) * before) * (1 / sqrtf((float)k));
        before = last;
        last = next;
    }
    return last;
}

INLINE Floats function_value(Function f, Floats x) {
    const Floats zero = {0};
    switch (f.kind) {
    case FUNCTION_RELU: return maximum(zero, x);
    case FUNCTION_LEAKY_RELU: return choose(x > zero, x, f.a * x);
    case FUNCTION_ELU: return choose(x > zero, x, f.a * (vector_exp(x) - 1.0f));
    case FUNCTION_SIGMOID: return sigmoid(x);
    case FUNCTION_TANH: return vector_tanh(x);
    case FUNCTION_SOFTPLUS: return maximum(zero, x) + vector_log1p(vector_exp(-magnitude(x)));
    case FUNCTION_GELU: return x * normal_cdf(x);
    case FUNCTION_GELU_TANH: return x * gelu_gate(x);
    case FUNCTION_SILU: return x * sigmoid(x);
    case FUNCTION_ERF: return vector_erf(x);
    case FUNCTION_EXP: return vector_exp(x);
    case FUNCTION_LOG: return vector_log(x);
    case FUNCTION_SQRT: return root(x);
    case FUNCTION_SIN: return vector_sin(x);
    case FUNCTION_COS: return vector_cos(x);
    case FUNCTION_ABS: return magnitude(x);
    case FUNCTION_POWER: return power(x, f.a);
    case FUNCTION_CLIP: return minimum(splat(f.b), maximum(splat(f.a), x));
    case FUNCTION_ABOVE: return only(x > f.a, splat(1));
    case FUNCTION_SIGN: return choose(magnitude(x) > zero, flip(splat(1), (Words)x), x);
    case FUNCTION_HERMITE: return hermite(x, f.a);
    default: return x;
    }
}

/* `y` is the function's value at x. */
INLINE Floats function_slope(Function f, Floats x, Floats y) {
    const Floats zero = {0}, one = splat(1);
    switch (f.kind) {
    case FUNCTION_RELU: return only(x > zero, one);
    case FUNCTION_LEAKY_RELU: return choose(x > zero, one, splat(f.a));
    case FUNCTION_ELU: return choose(x > zero, one, y + f.a);
    case FUNCTION_SIGMOID: return y * (one - y);
    case FUNCTION_TANH: return one - y * y;
    case FUNCTION_SOFTPLUS: return sigmoid(x);
    case FUNCTION_GELU: return normal_cdf(x) + 0.5f * GELU_SCALE * x * vector_exp(-0.5f * x * x);
    case FUNCTION_GELU_TANH: {
        Floats gate = gelu_gate(x);
        return gate + y * (one - gate) * (2 * GELU_SCALE) * (one + 3 * GELU_CUBIC * x * x);
    }
    case FUNCTION_SILU: return y + sigmoid(x) * (one - y);
    case FUNCTION_ERF: return (float)M_2_SQRTPI * bell(x);
    case FUNCTION_EXP: return y;
    case FUNCTION_LOG: return one / x;
    case FUNCTION_SQRT: return 0.5f / y;
    case FUNCTION_SIN: return vector_cos(x);
    case FUNCTION_COS: return -vector_sin(x);
    case FUNCTION_ABS: return flip(one, (Words)x);
    case FUNCTION_POWER: return f.a == 0 ? zero : f.a * power(x, f.a - 1);
    case FUNCTION_CLIP: return only((x > f.a) & (x < f.b), one);
    case FUNCTION_ABOVE:
    case FUNCTION_SIGN: return zero;
    case FUNCTION_HERMITE: return sqrtf(f.a) * hermite(x, f.a - 1);
    default: return one;
    }
}

#endif
