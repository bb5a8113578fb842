/* Small symmetric matrices with three diagonals on each side, as cubic splines give. */
#ifndef PLANTED_LINALG_BAND_H
#define PLANTED_LINALG_BAND_H

#include <stdbool.h>
#include <stdint.h>

enum { BAND = 4, BAND_SIZE_MAX = 43 };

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

/* The band of the inverse, by Takahashi's recurrence. */
Band band_inverse(const Band *factor);

/* x'Ax for the x whose entries from `first` on are the `count` given, and otherwise zero. */
double band_form(const Band *matrix, const double *x, int first, int count);

/* The trace of A B. */
double band_trace(const Band *a, const Band *b);

#endif
