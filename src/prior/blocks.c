#include "prior/blocks.h"

#include "base/numbers.h"
#include "linalg/vectors.h"

void blocks_fill(Blocks b, const float *values, float *out) {
    if (!values) ZERO(out, b.outer * b.count * b.inner);
    for (int64_t block = 0; values && block < b.outer; block++, out += b.count * b.inner) {
        if (b.inner == 1) COPY(out, values, b.count);
        for (int64_t run = 0; b.inner > 1 && run < b.count; run++)
            for (int64_t i = 0; i < b.inner; i++)
                out[run * b.inner + i] = values[run];
    }
}

static void scale_and_shift(const float *in, float scale, float shift, float *out, int64_t n) {
#pragma omp simd
    for (int64_t i = 0; i < n; i++)
        out[i] = in[i] * scale + shift;
}

void blocks_scale(Blocks b, const float *in, const float *scales, const float *shifts, float *out) {
    for (int64_t block = 0; b.inner == 1 && block < b.outer; block++)
        kernels()->multiply_add(out + block * b.count, in + block * b.count, scales, shifts,
                                b.count);
    for (int64_t run = 0; b.inner > 1 && run < b.outer * b.count; run++)
        scale_and_shift(in + run * b.inner, scales[run % b.count],
                        shifts ? shifts[run % b.count] : 0, out + run * b.inner, b.inner);
}

void blocks_scale_back(Blocks b, const float *scales, const float *from, float *to) {
    for (int64_t at = 0; b.inner == 1 && at < b.outer * b.count; at += b.count)
        kernels()->multiply_add(to + at, from + at, scales, to + at, b.count);
    for (int64_t run = 0; b.inner > 1 && run < b.outer * b.count; run++)
        add_scaled_f32(to + run * b.inner, scales[run % b.count], from + run * b.inner, b.inner);
}

static double sum_of(const float *x, int64_t n) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < n; i++)
        sum += x[i];
    return sum;
}

static inline void add_to(float *out, const float *in, int64_t n) {
#pragma omp simd
    for (int64_t i = 0; i < n; i++)
        out[i] += in[i];
}

/* Most upsampling doubles each pixel of a line, which needs a loop of its own to fill vectors. */
static bool is_doubling(Blocks b) {
    return b.count == 2 && b.inner == 1;
}

void blocks_add_sum(Blocks b, const float *in, float *out) {
    if (is_doubling(b)) {
#pragma omp simd
        for (int64_t i = 0; i < b.outer; i++)
            out[i] += in[2 * i] + in[2 * i + 1];
        return;
    }
    for (int64_t block = 0; block < b.outer; block++, in += b.count * b.inner, out += b.inner) {
        if (b.inner == 1) *out += (float)sum_of(in, b.count);
        for (int64_t run = 0; b.inner > 1 && run < b.count; run++)
            add_to(out, in + run * b.inner, b.inner);
    }
}

void blocks_add_repeats(Blocks b, const float *in, float *out) {
    if (is_doubling(b)) {
#pragma omp simd
        for (int64_t i = 0; i < b.outer; i++) {
            out[2 * i] += in[i];
            out[2 * i + 1] += in[i];
        }
        return;
    }
    for (int64_t block = 0; block < b.outer; block++, in += b.inner, out += b.count * b.inner) {
        if (b.inner == 1) scale_and_shift(out, 1, *in, out, b.count);
        for (int64_t run = 0; b.inner > 1 && run < b.count; run++)
            add_to(out + run * b.inner, in, b.inner);
    }
}

void blocks_largest(Blocks b, const float *in, float *out) {
    for (int64_t block = 0; block < b.outer; block++, out += b.inner) {
        COPY(out, in, b.inner);
        for (int64_t run = 0; run < b.count; run++, in += b.inner)
            for (int64_t i = 0; i < b.inner; i++)
                out[i] = in[i] > out[i] ? in[i] : out[i];
    }
}

/* Of equal largest entries, the first gets the gradient. */
void blocks_largest_back(Blocks b, const float *in, const float *out, const float *from,
                         float *to) {
    for (int64_t block = 0; block < b.outer; block++)
        for (int64_t i = 0; i < b.inner; i++) {
            int64_t at = block * b.count * b.inner + i;
            for (int64_t run = 1; run < b.count && in[at] != out[block * b.inner + i]; run++)
                at += b.inner;
            to[at] += from[block * b.inner + i];
        }
}

static float inverse_deviation(const float *x, int64_t n, double mean, double epsilon) {
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (int64_t i = 0; i < n; i++)
        squares += square(x[i] - mean);
    return (float)(1 / sqrt(squares / (double)n + epsilon));
}

void blocks_standardise(Blocks b, double epsilon, const float *in, float *out) {
    for (int64_t block = 0; block < b.outer; block++, in += b.count, out += b.count) {
        const float mean = (float)(sum_of(in, b.count) / (double)b.count),
                    gain = inverse_deviation(in, b.count, mean, epsilon);
#pragma omp simd
        for (int64_t i = 0; i < b.count; i++)
            out[i] = (in[i] - mean) * gain;
    }
}

/* The gradient loses its parts along the constant and along the output. */
void blocks_standardise_back(Blocks b, double epsilon, const float *in, const float *out,
                             const float *from, float *to) {
    const int64_t n = b.count;
    for (int64_t at = 0; at < b.outer * n; at += n) {
        const float gain = inverse_deviation(in + at, n, sum_of(in + at, n) / (double)n, epsilon),
                    level = (float)(sum_of(from + at, n) / (double)n),
                    along = (float)(dot_f32(from + at, out + at, n) / (double)n);
#pragma omp simd
        for (int64_t i = at; i < at + n; i++)
            to[i] += gain * (from[i] - level - along * out[i]);
    }
}
