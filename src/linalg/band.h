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

/* The quadratic form v'Av, where v is zero but for the `count` entries x from `first` on. */
double band_form(const Band *matrix, const double *x, int first, int count);

/* The trace of A B. */
double band_trace(const Band *a, const Band *b);

#endif
