/* Double-precision products and factorisations: the only callers of BLAS and LAPACK.
 * Matrices are contiguous and row-major. */
#ifndef PLANTED_LINALG_DENSE_H
#define PLANTED_LINALG_DENSE_H

#include "base/arena.h"

/* The `count` largest eigenvalues of a symmetric tridiagonal matrix, from the largest down, and
 * their eigenvectors, one in each row. Both diagonals have `size` entries; the last of
 * `off_diagonal` must be finite, but is not part of the matrix. */
planted_status tridiagonal_top(const double *diagonal, const double *off_diagonal, int size,
                               int count, double *values, double *vectors, planted_error *error);

/* Replaces a symmetric matrix by its eigenvectors, one in each row, from the largest value down. Up
 * to this size it takes no memory, and so fails only on numbers that overflow. */
enum { SMALL_EIGEN_MAX = 16 };
planted_status symmetric_eigen(double *matrix, int64_t size, double *values, planted_error *error);

/* out = matrix^power, for a positive semi-definite matrix, which is overwritten. Eigenvalues count
 * as at least 1e-12 of the largest, so that a negative power stays finite. */
planted_status symmetric_power(double *matrix, int64_t size, double power, double *out,
                               planted_error *error);

/* Replaces a square matrix A by the orthogonal factor of its polar decomposition, A (A'A)^-1/2. */
planted_status nearest_orthogonal(double *matrix, int64_t size, planted_error *error);

/* Replaces a symmetric matrix by its Cholesky factor. False if it is not positive definite. */
bool cholesky(double *matrix, int64_t size);

/* Replaces each of the `count` rows b by the solution of A x = b, given the factor of A. */
void cholesky_solve(const double *factor, int64_t size, double *rows, int64_t count);

/* Replaces the factor of A by the inverse of A. */
void cholesky_invert(double *factor, int64_t size);

/* Writes a matrix R with R'R = A^-1, given the factor of A. */
void cholesky_root(const double *factor, int64_t size, double *root);

typedef enum { AS_IS, TRANSPOSED } Orientation;

/* out (rows x columns) = keep * out + factor * left * right, with each side transposed as asked. */
void matrix_product(int64_t rows, int64_t columns, int64_t depth, double factor, const double *left,
                    Orientation left_way, const double *right, Orientation right_way, double keep,
                    double *out);

/* out (rows) = matrix * vector, or out (columns) = its transpose * vector. */
void matrix_vector(const double *matrix, int64_t rows, int64_t columns, Orientation way,
                   const double *vector, double *out);

/* out (columns x columns) += matrix' matrix */
void add_gram(const double *matrix, int64_t rows, int64_t columns, double *out);

#endif
