/* Small symmetric matrices with three diagonals on each side, as cubic splines give. */
#ifndef PLANTED_LINALG_BAND_H
#define PLANTED_LINALG_BAND_H

#include <stdbool.h>
#include <stdint.h>

enum {
    BAND = 4,          /* the main diagonal and those below it */
    BAND_SIZE_MAX = 43 /* the coefficients of a cubic spline on 40 segments */
};

/* at[i][k] is the entry in row i + k and column i. */
typedef struct {
    int size;
    double at[BAND_SIZE_MAX][BAND];
} Band;

/* Replaces the matrix by its Cholesky factor L. False if it is not positive definite. */
bool band_factor(Band *matrix);

/* Replaces the size x columns matrix B by L^-1 B. */
void band_forward(const Band *factor, double *rows, int64_t columns);

/* Replaces the same by L'^-1 B; after `band_forward` this completes a solve. */
void band_backward(const Band *factor, double *rows, int64_t columns);

/* Those entries of the inverse that lie within the band, by Takahashi's recurrence. */
Band band_inverse(const Band *factor);

/* The quadratic form x'Ax. */
double band_form(const Band *matrix, const double *x);

/* The same for a vector that is zero but for the BAND entries b from `first` on. */
static inline double band_window_form(const Band *matrix, const double *b, int first) {
    const double(*h)[BAND] = matrix->at + first;
    return b[0] * (h[0][0] * b[0] + 2 * (h[0][1] * b[1] + h[0][2] * b[2] + h[0][3] * b[3])) +
           b[1] * (h[1][0] * b[1] + 2 * (h[1][1] * b[2] + h[1][2] * b[3])) +
           b[2] * (h[2][0] * b[2] + 2 * h[2][1] * b[3]) + b[3] * h[3][0] * b[3];
}

/* The trace of A B. */
double band_trace(const Band *a, const Band *b);

#endif
