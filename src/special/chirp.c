/* As (2j + 1) k = j^2 + k^2 + k - (k - j)^2, the sum over places j or frequencies k is a
 * convolution with a chirp, which Fourier transforms of any larger size can do. A convolution needs
 * no order in its frequencies, so the transforms leave them bit-reversed. */
#include "special/chirp.h"

#include "base/numbers.h"

#include <complex.h>

/* Real and imaginary parts lie apart, so that the loops vectorise. */
typedef struct {
    float *re, *im;
} Complexes;

struct ChirpCosines {
    int64_t length, size;
    Complexes roots; /* exp(-i pi k / half) is at half + k, for each power of two `half` */
    Complexes chirp; /* transformed */
    Complexes of_place, of_frequency;
};

static Complexes new_complexes(Arena *arena, int64_t count) {
    return (Complexes){NEW(arena, float, count), NEW(arena, float, count)};
}

static void put(Complexes array, int64_t at, double complex value) {
    array.re[at] = (float)creal(value);
    array.im[at] = (float)cimag(value);
}

static void butterflies(float *restrict a_re, float *restrict a_im, float *restrict b_re,
                        float *restrict b_im, Complexes roots, int64_t half, bool back) {
    const float *restrict w_re = roots.re + half, *restrict w_im = roots.im + half;
    for (int64_t k = 0; !back && k < half; k++) {
        const float re = a_re[k] - b_re[k], im = a_im[k] - b_im[k];
        a_re[k] += b_re[k];
        a_im[k] += b_im[k];
        b_re[k] = re * w_re[k] - im * w_im[k];
        b_im[k] = re * w_im[k] + im * w_re[k];
    }
    for (int64_t k = 0; back && k < half; k++) {
        const float re = b_re[k] * w_re[k] + b_im[k] * w_im[k],
                    im = b_im[k] * w_re[k] - b_re[k] * w_im[k];
        b_re[k] = a_re[k] - re;
        b_im[k] = a_im[k] - im;
        a_re[k] += re;
        a_im[k] += im;
    }
}

/* The two stages within each run of four, whose roots are 1 and -i. */
static void finish_fours(float *restrict re, float *restrict im, int64_t size) {
    for (int64_t i = 0; i < size; i += 4) {
        const float sum_re = re[i] + re[i + 2], sum_im = im[i] + im[i + 2],
                    gap_re = re[i] - re[i + 2], gap_im = im[i] - im[i + 2],
                    odd_re = re[i + 1] + re[i + 3], odd_im = im[i + 1] + im[i + 3],
                    turned_re = im[i + 1] - im[i + 3], turned_im = re[i + 3] - re[i + 1];
        re[i] = sum_re + odd_re, im[i] = sum_im + odd_im;
        re[i + 1] = sum_re - odd_re, im[i + 1] = sum_im - odd_im;
        re[i + 2] = gap_re + turned_re, im[i + 2] = gap_im + turned_im;
        re[i + 3] = gap_re - turned_re, im[i + 3] = gap_im - turned_im;
    }
}

static void begin_fours_back(float *restrict re, float *restrict im, int64_t size) {
    for (int64_t i = 0; i < size; i += 4) {
        const float sum_re = re[i] + re[i + 1], sum_im = im[i] + im[i + 1],
                    odd_re = re[i] - re[i + 1], odd_im = im[i] - im[i + 1],
                    gap_re = re[i + 2] + re[i + 3], gap_im = im[i + 2] + im[i + 3],
                    turned_re = im[i + 3] - im[i + 2], turned_im = re[i + 2] - re[i + 3];
        re[i] = sum_re + gap_re, im[i] = sum_im + gap_im;
        re[i + 2] = sum_re - gap_re, im[i + 2] = sum_im - gap_im;
        re[i + 1] = odd_re + turned_re, im[i + 1] = odd_im + turned_im;
        re[i + 3] = odd_re - turned_re, im[i + 3] = odd_im - turned_im;
    }
}

/* Decimation in frequency. */
static void transform(const ChirpCosines *p, Complexes x) {
    for (int64_t half = p->size / 2; half >= 4; half /= 2)
        for (int64_t at = 0; at < p->size; at += 2 * half)
            butterflies(x.re + at, x.im + at, x.re + at + half, x.im + at + half, p->roots, half,
                        false);
    finish_fours(x.re, x.im, p->size);
}

/* Undoes it, but for a factor of the size. */
static void transform_back(const ChirpCosines *p, Complexes x) {
    begin_fours_back(x.re, x.im, p->size);
    for (int64_t half = 4; half < p->size; half *= 2)
        for (int64_t at = 0; at < p->size; at += 2 * half)
            butterflies(x.re + at, x.im + at, x.re + at + half, x.im + at + half, p->roots, half,
                        true);
}

/* exp(-i pi steps / (2 length)), with the angle reduced before it is rounded. */
static double complex turn(int64_t steps, int64_t length) {
    return cexp(-I * M_PI * (double)(steps % (4 * length)) / (double)(2 * length));
}

ChirpCosines *chirp_cosines_create(Arena *arena, int64_t length) {
    const int64_t m = length;
    int64_t size = 4;
    while (size < 2 * m)
        size *= 2;
    const ChirpCosines p = {m,
                            size,
                            new_complexes(arena, size),
                            new_complexes(arena, size),
                            new_complexes(arena, m),
                            new_complexes(arena, m)};
    if (arena->exhausted) return NULL;
    for (int64_t k = 0; k < size / 2; k++)
        put(p.roots, size / 2 + k, turn(k, size / 4));
    for (int64_t at = size / 2 - 1; at > 0; at--) {
        p.roots.re[at] = p.roots.re[2 * at];
        p.roots.im[at] = p.roots.im[2 * at];
    }
    for (int64_t j = 0; j < m; j++) {
        const double complex phase = turn(j * j, m);
        put(p.of_place, j, phase);
        put(p.of_frequency, j, turn(j * j + j, m) * sqrt((j ? 2.0 : 1.0) / (double)m));
        put(p.chirp, j, conj(phase) / (double)size);
        put(p.chirp, (size - j) % size, conj(phase) / (double)size);
    }
    transform(&p, p.chirp);
    return CLONE(arena, ChirpCosines, &p, 1);
}

int64_t chirp_work_size(const ChirpCosines *p) {
    return 2 * p->size;
}

void chirp_cosines(const ChirpCosines *p, bool inverse, float *line, int64_t stride, float *work) {
    const Complexes before = inverse ? p->of_frequency : p->of_place,
                    after = inverse ? p->of_place : p->of_frequency,
                    x = {ZERO(work, 2 * p->size), work + p->size};
    for (int64_t j = 0; j < p->length; j++) {
        x.re[j] = line[j * stride] * before.re[j];
        x.im[j] = line[j * stride] * before.im[j];
    }
    transform(p, x);
#pragma omp simd
    for (int64_t j = 0; j < p->size; j++) {
        const float re = x.re[j] * p->chirp.re[j] - x.im[j] * p->chirp.im[j];
        x.im[j] = x.re[j] * p->chirp.im[j] + x.im[j] * p->chirp.re[j];
        x.re[j] = re;
    }
    transform_back(p, x);
    for (int64_t j = 0; j < p->length; j++)
        line[j * stride] = x.re[j] * after.re[j] - x.im[j] * after.im[j];
}
