#include "linalg/dense.h"

#include "base/numbers.h"

#include <cblas.h>
#include <lapack.h>
#include <pthread.h>

/* LAPACK is called directly: LAPACKE's library loads three more, which slows every start.
 */
_Static_assert(sizeof(lapack_int) == sizeof(blasint),
               "LAPACK's header must match the BLAS's integers");

/* BLAS runs on one thread while any of our calls is inside it: its own threading would make
 * rounding depend on the machine, and would fight with ours. The host's setting is put back. */
static pthread_mutex_t blas_lock = PTHREAD_MUTEX_INITIALIZER;
static int blas_users, hosts_threads;

static void blas_enter(void) {
    pthread_mutex_lock(&blas_lock);
    if (openblas_get_parallel() == OPENBLAS_SEQUENTIAL) return; /* not thread-safe: keep the lock */
    if (blas_users++ == 0) {
        hosts_threads = openblas_get_num_threads();
        if (hosts_threads > 1) openblas_set_num_threads(1); /* any call would start its pool */
    }
    pthread_mutex_unlock(&blas_lock);
}

static void blas_leave(void) {
    if (openblas_get_parallel() != OPENBLAS_SEQUENTIAL) {
        pthread_mutex_lock(&blas_lock);
        if (--blas_users == 0 && hosts_threads > 1) openblas_set_num_threads(hosts_threads);
    }
    pthread_mutex_unlock(&blas_lock);
}

static planted_status eigen_status(lapack_int info, planted_error *error) {
    return info == 0 ? PLANTED_OK
                     : BAD_DATA(error, "an eigenvalue problem has no answer: the numbers overflow");
}

planted_status tridiagonal_top(const double *diagonal, const double *coupling, int size,
                               double *values, double *vector, planted_error *error) {
    if (!isfinite(mean_of(diagonal, size) + mean_of(coupling, size))) return eigen_status(1, error);
    Arena arena = {0};
    double *main_copy = CLONE(&arena, double, diagonal, size),
           *side_copy = CLONE(&arena, double, coupling, size);
    double *found = NEW(&arena, double, size), *vectors = NEW(&arena, double, 2 * size),
           *work = NEW(&arena, double, 5 * size);
    lapack_int *integers = NEW(&arena, lapack_int, 6 * size), count = 0;
    planted_status status = arena_check(&arena, error);
    if (status == PLANTED_OK) {
        const lapack_int order = size, lowest = size > 1 ? size - 1 : 1;
        const double unused = 0;
        lapack_int info = 0;
        blas_enter();
        LAPACK_dstevx("V", "I", &order, main_copy, side_copy, &unused, &unused, &lowest, &order,
                      &unused, &count, found, vectors, &order, work, integers, integers + 5 * size,
                      &info);
        blas_leave();
        status = eigen_status(info, error);
    }
    if (status == PLANTED_OK) {
        values[0] = found[count - 1];
        values[1] = count > 1 ? found[0] : -INFINITY;
        COPY(vector, vectors + (count - 1) * size, size);
    }
    arena_release(&arena);
    return status;
}

planted_status symmetric_eigen(double *matrix, int64_t size, double *values, planted_error *error) {
    if (!isfinite(mean_of(matrix, size * size))) return eigen_status(1, error);
    Arena arena = {0};
    int64_t work_size = 1 + 40 * size + 2 * size * size, integer_size = 3 + 5 * size;
    double *work = work_size < INT32_MAX ? NEW(&arena, double, work_size) : NULL;
    lapack_int *integers = NEW(&arena, lapack_int, integer_size);
    planted_status status = work && integers ? PLANTED_OK : NO_MEMORY(error);
    if (status == PLANTED_OK) {
        rescale(matrix, -1, size * size); /* LAPACK sorts upwards */
        const lapack_int order = (lapack_int)size,
                         sizes[] = {(lapack_int)work_size, (lapack_int)integer_size};
        lapack_int info = 0;
        blas_enter();
        LAPACK_dsyevd("V", "L", &order, matrix, &order, values, work, &sizes[0], integers,
                      &sizes[1], &info);
        blas_leave();
        status = eigen_status(info, error);
        rescale(values, -1, size);
    }
    arena_release(&arena);
    return status;
}

bool cholesky(double *matrix, int64_t size) {
    const lapack_int order = (lapack_int)size;
    lapack_int info = 0;
    blas_enter();
    LAPACK_dpotrf("L", &order, matrix, &order, &info);
    blas_leave();
    return info == 0 && isfinite(matrix[size * size - 1]);
}

void cholesky_solve(const double *factor, int64_t size, double *rows, int64_t count) {
    const lapack_int order = (lapack_int)size, sides = (lapack_int)count;
    lapack_int info = 0;
    blas_enter();
    LAPACK_dpotrs("L", &order, &sides, factor, &order, rows, &order, &info);
    blas_leave();
}

static CBLAS_TRANSPOSE blas_way(Orientation way) {
    return way == TRANSPOSED ? CblasTrans : CblasNoTrans;
}

void matrix_product(int64_t rows, int64_t columns, int64_t depth, double factor, const double *left,
                    Orientation left_way, const double *right, Orientation right_way, double keep,
                    double *out) {
    blas_enter();
    cblas_dgemm(CblasRowMajor, blas_way(left_way), blas_way(right_way), (blasint)rows,
                (blasint)columns, (blasint)depth, factor, left,
                (blasint)(left_way == AS_IS ? depth : rows), right,
                (blasint)(right_way == AS_IS ? columns : depth), keep, out, (blasint)columns);
    blas_leave();
}

void matrix_vector(const double *matrix, int64_t rows, int64_t columns, Orientation way,
                   const double *vector, double *out) {
    blas_enter();
    cblas_dgemv(CblasRowMajor, blas_way(way), (blasint)rows, (blasint)columns, 1, matrix,
                (blasint)columns, vector, 1, 0, out, 1);
    blas_leave();
}

void add_gram(const double *matrix, int64_t rows, int64_t columns, double *out) {
    blas_enter();
    cblas_dsyrk(CblasRowMajor, CblasUpper, CblasTrans, (blasint)columns, (blasint)rows, 1, matrix,
                (blasint)columns, 1, out, (blasint)columns);
    blas_leave();
    for (int64_t i = 0; i < columns; i++)
        for (int64_t j = 0; j < i; j++)
            out[i * columns + j] = out[j * columns + i];
}
