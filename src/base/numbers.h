/* Small arithmetic that every layer uses. */
#ifndef PLANTED_BASE_NUMBERS_H
#define PLANTED_BASE_NUMBERS_H

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))
#define COPY(to, from, count) memcpy(to, from, (size_t)(count) * sizeof *(to))
#define ZERO(array, count) memset(array, 0, (size_t)(count) * sizeof *(array))

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static inline int64_t round_up(int64_t a, int64_t multiple) {
    return divide_up(a, multiple) * multiple;
}

static inline double square(double x) {
    return x * x;
}

static inline double clamp(double x, double low, double high) {
    return x < low ? low : x > high ? high : x;
}

static inline double dot(const double *a, const double *b, int64_t n) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

static inline double cosine_between(const double *a, const double *b, int64_t n) {
    return dot(a, b, n) / sqrt(dot(a, a, n)) / sqrt(dot(b, b, n));
}

/* y += factor x */
static inline void add_scaled(double *y, double factor, const double *x, int64_t n) {
#pragma omp simd
    for (int64_t i = 0; i < n; i++)
        y[i] += factor * x[i];
}

static inline void rescale(double *x, double factor, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        x[i] *= factor;
}

/* Returns the norm that x had. A zero vector stays zero. */
static inline double normalise(double *x, int64_t n) {
    double norm = sqrt(dot(x, x, n));
    if (norm > 0) rescale(x, 1 / norm, n);
    return norm;
}

static inline double mean_of(const double *x, int64_t n) {
    double sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += x[i];
    return sum / (double)n;
}

/* The position of the first largest entry. */
static inline int64_t largest_at(const double *x, int64_t n) {
    int64_t best = 0;
    for (int64_t i = 1; i < n; i++)
        if (x[i] > x[best] || isnan(x[best])) best = i;
    return best;
}

/* Orders doubles for qsort. */
static inline int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline void widen(double *to, const float *from, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        to[i] = from[i];
}

static inline void narrow(float *to, const double *from, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        to[i] = (float)from[i];
}

#endif
