/* Fortran reads a row-major matrix as its transpose. A symmetric matrix is the same either way,
 * with its triangles exchanged, and a product C = A B is computed as C' = B' A'. */
#include "linalg/dense.h"

#include "base/numbers.h"
#include "linalg/blas.h"

/* Fortran takes every argument by address. */
#define INTEGER(value) (&(const int){(int)(value)})
#define REAL(value) (&(const double){value})
/* Even an empty matrix needs a leading dimension of 1, or the reference BLAS ends the process. */
#define LEADING(value) INTEGER(larger(1, value))

static planted_status no_eigenvalues(planted_error *error) {
    return BAD_DATA(error, "an eigenvalue problem has no answer: the numbers overflow");
}

planted_status tridiagonal_top(const double *diagonal, const double *off_diagonal, int size,
                               int count, double *values, double *vectors, planted_error *error) {
    if (!isfinite(mean_of(diagonal, size) + mean_of(off_diagonal, size)))
        return no_eigenvalues(error);
    Arena arena = {0};
    /* dstevx may rescale its inputs, and asks for 5 n numbers and 5 n integers of workspace. */
    double *diagonal_copy = CLONE(&arena, double, diagonal, size),
           *off_diagonal_copy = CLONE(&arena, double, off_diagonal, size);
    double *found = NEW(&arena, double, size),
           *ascending_vectors = NEW(&arena, double, count *size),
           *work = NEW(&arena, double, 5 * size);
    int *integers = NEW(&arena, int, 5 * size + size), found_count = 0, info = 0;
    planted_status status = arena_check(&arena, error);
    if (status == PLANTED_OK) {
        int *unconverged = integers + 5 * size;
        blas_enter(false);
        dstevx_("V", "I", &size, diagonal_copy, off_diagonal_copy, REAL(0), REAL(0),
                INTEGER(size - count + 1), &size, REAL(0), &found_count, found, ascending_vectors,
                &size, work, integers, unconverged, &info, ONE_LETTER, ONE_LETTER);
        blas_leave();
        if (info != 0) status = no_eigenvalues(error);
    }
    for (int k = 0; status == PLANTED_OK && k < count; k++) {
        values[k] = found[count - 1 - k];
        COPY(vectors + k * size, ascending_vectors + (count - 1 - k) * size, size);
    }
    arena_release(&arena);
    return status;
}

planted_status symmetric_eigen(double *matrix, int64_t size, double *values, planted_error *error) {
    if (!isfinite(mean_of(matrix, size * size))) return no_eigenvalues(error);
    Arena arena = {0};
    /* dsyevd asks for 1 + 6 n + 2 n^2 numbers. The rest lets it work in blocks of columns. */
    const int64_t work_size = 1 + 40 * size + 2 * size * size, integer_count = 3 + 5 * size;
    double small_work[1 + 40 * SMALL_EIGEN_MAX + 2 * SMALL_EIGEN_MAX * SMALL_EIGEN_MAX];
    int small_integers[3 + 5 * SMALL_EIGEN_MAX], info = 0;
    const bool is_small = size <= SMALL_EIGEN_MAX;
    double *work = is_small                ? small_work
                   : work_size < INT32_MAX ? NEW(&arena, double, work_size)
                                           : NULL;
    int *integers = is_small ? small_integers : NEW(&arena, int, integer_count);
    planted_status status = work && integers && blas_enter(true) ? PLANTED_OK : NO_MEMORY(error);
    if (status == PLANTED_OK) {
        rescale(matrix, -1, size * size); /* LAPACK puts the smallest eigenvalue first */
        dsyevd_("V", "L", INTEGER(size), matrix, LEADING(size), values, work, INTEGER(work_size),
                integers, INTEGER(integer_count), &info, ONE_LETTER, ONE_LETTER);
        blas_leave();
        if (info != 0) status = no_eigenvalues(error);
        rescale(values, -1, size);
    }
    arena_release(&arena);
    return status;
}

bool cholesky(double *matrix, int64_t size) {
    int info = 0;
    if (!blas_enter(true)) return false;
    dpotrf_("L", INTEGER(size), matrix, LEADING(size), &info, ONE_LETTER);
    blas_leave();
    /* Not every LAPACK reports a NaN, but one anywhere spreads to the last pivot. */
    return info == 0 && (size == 0 || isfinite(matrix[size * size - 1]));
}

void cholesky_solve(const double *factor, int64_t size, double *rows, int64_t count) {
    int info = 0;
    if (!blas_enter(true)) return;
    dpotrs_("L", INTEGER(size), INTEGER(count), factor, LEADING(size), rows, LEADING(size), &info,
            ONE_LETTER);
    blas_leave();
}

/* Completes a symmetric matrix from the triangle that LAPACK calls lower. */
static void mirror_upper(double *matrix, int64_t size) {
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = 0; j < i; j++)
            matrix[i * size + j] = matrix[j * size + i];
}

void cholesky_invert(double *factor, int64_t size) {
    int info = 0;
    if (!blas_enter(true)) return;
    dpotri_("L", INTEGER(size), factor, LEADING(size), &info, ONE_LETTER);
    blas_leave();
    mirror_upper(factor, size);
}

/* For A = L L', it is L^-1 = L' A^-1. */
void cholesky_root(const double *factor, int64_t size, double *root) {
    ZERO(root, size * size);
    for (int64_t i = 0; i < size; i++)
        COPY(root + i * size + i, factor + i * size + i, size - i);
    cholesky_solve(factor, size, root, size);
}

void matrix_product(int64_t rows, int64_t columns, int64_t depth, double factor, const double *left,
                    Orientation left_way, const double *right, Orientation right_way, double keep,
                    double *out) {
    const bool plain_left = left_way == AS_IS, plain_right = right_way == AS_IS;
    if (!blas_enter(true)) return;
    dgemm_(plain_right ? "N" : "T", plain_left ? "N" : "T", INTEGER(columns), INTEGER(rows),
           INTEGER(depth), &factor, right, LEADING(plain_right ? columns : depth), left,
           LEADING(plain_left ? depth : rows), &keep, out, LEADING(columns), ONE_LETTER,
           ONE_LETTER);
    blas_leave();
}

void matrix_vector(const double *matrix, int64_t rows, int64_t columns, Orientation way,
                   const double *vector, double *out) {
    if (!blas_enter(true)) return;
    dgemv_(way == AS_IS ? "T" : "N", INTEGER(columns), INTEGER(rows), REAL(1), matrix,
           LEADING(columns), vector, INTEGER(1), REAL(0), out, INTEGER(1), ONE_LETTER);
    blas_leave();
}

void add_gram(const double *matrix, int64_t rows, int64_t columns, double *out) {
    if (!blas_enter(true)) return;
    dsyrk_("L", "N", INTEGER(columns), INTEGER(rows), REAL(1), matrix, LEADING(columns), REAL(1),
           out, LEADING(columns), ONE_LETTER, ONE_LETTER);
    blas_leave();
    mirror_upper(out, columns);
}

planted_status symmetric_power(double *matrix, int64_t size, double power, double *out,
                               planted_error *error) {
    double *values = out; /* until the product */
    TRY(symmetric_eigen(matrix, size, values, error));
    for (int64_t j = 0; j < size; j++)
        rescale(matrix + j * size, pow(fmax(values[j], 1e-12 * values[0] + 1e-300), power / 2),
                size);
    matrix_product(size, size, size, 1, matrix, TRANSPOSED, matrix, AS_IS, 0, out);
    return PLANTED_OK;
}

planted_status nearest_orthogonal(double *matrix, int64_t size, planted_error *error) {
    Arena arena = {0};
    double *gram = NEW(&arena, double, size *size), *root = NEW(&arena, double, size *size);
    planted_status status = arena_check(&arena, error);
    if (status == PLANTED_OK) {
        matrix_product(size, size, size, 1, matrix, TRANSPOSED, matrix, AS_IS, 0, gram);
        status = symmetric_power(gram, size, -0.5, root, error);
    }
    if (status == PLANTED_OK)
        matrix_product(size, size, size, 1, COPY(gram, matrix, size * size), AS_IS, root, AS_IS, 0,
                       matrix);
    arena_release(&arena);
    return status;
}
