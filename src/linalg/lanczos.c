#include "linalg/lanczos.h"

#include "base/numbers.h"
#include "linalg/dense.h"
#include "linalg/vectors.h"

/* Budgets. They bound memory and time, and a run that reaches the last reports no convergence. */
enum {
    STEPS_MAX = 160, /* in one cycle, after which the run restarts from its best vector */
    BASIS_FLOATS_MAX = 1 << 24, /* 64 MB: longer vectors get a shorter basis and more restarts */
    STEPS_MIN = 12,             /* that a basis holds, however long its vectors are */
    PRODUCTS_MAX = 4 * STEPS_MAX
};

/* A test of convergence solves a tridiagonal eigenproblem, so a long cycle tests only at times. */
enum { STEPS_ALWAYS_TESTED = 32, TEST_INTERVAL = 4 };

/* About 8 times float32's epsilon. A residual below this share of the matrix's norm is rounding
 * error in the products, which further steps cannot remove. */
#define ROUNDING_LEVEL 1e-6

/* An orthonormal basis of the Krylov subspace, and the tridiagonal form of the matrix in it. */
typedef struct {
    const Operator *matrix;
    float *basis;
    int capacity, steps;
    double diagonal[STEPS_MAX], off_diagonal[STEPS_MAX];
} Krylov;

/* Makes basis vector `step + 1`. One pass of Gram-Schmidt loses orthogonality in float32, and a
 * second restores it. */
static planted_status extend(Krylov *krylov, int step) {
    const int64_t n = krylov->matrix->size;
    float *next = krylov->basis + (step + 1) * n, overlaps[STEPS_MAX];
    TRY(krylov->matrix->apply(krylov->matrix->context, next - n, next));
    Rows known = {krylov->basis, step + 1, n, n};
    krylov->diagonal[step] = 0;
    for (int pass = 0; pass < 2; pass++) {
        kernels()->dot_rows(&known, NULL, next, overlaps);
        krylov->diagonal[step] += overlaps[step];
        scale_f32(overlaps, -1, overlaps, step + 1);
        kernels()->add_rows(&known, NULL, overlaps, next);
    }
    krylov->off_diagonal[step] = normalise_f32(next, n);
    return PLANTED_OK;
}

static void combine_basis(const Krylov *krylov, const double *coefficients, float *out) {
    const int64_t n = krylov->matrix->size;
    float weights[STEPS_MAX];
    narrow(weights, coefficients, krylov->steps);
    ZERO(out, n);
    kernels()->add_rows(&(Rows){krylov->basis, krylov->steps, n, n}, NULL, weights, out);
    normalise_f32(out, n);
}

/* Grows a basis from `top->vector`, until the top Ritz pair converges or the basis is full. */
static planted_status cycle(Krylov *krylov, Precision precision, Spectrum *top,
                            planted_error *error) {
    const int64_t n = krylov->matrix->size;
    double ritz_vector[STEPS_MAX], values[2];
    COPY(krylov->basis, top->vector, n);
    normalise_f32(krylov->basis, n);
    int steps = 0;
    while (!top->converged && steps < krylov->capacity) {
        TRY(extend(krylov, steps++));
        const double norm = fabs(krylov->diagonal[0]) + krylov->off_diagonal[0];
        /* The basis spans an invariant subspace, so the Ritz values are exact. */
        const bool invariant =
            steps == n || krylov->off_diagonal[steps - 1] <= ROUNDING_LEVEL * norm;
        const bool test_is_due = steps >= precision.least_steps &&
                                 (steps < STEPS_ALWAYS_TESTED || steps % TEST_INTERVAL == 0);
        if (!invariant && !test_is_due && steps < krylov->capacity) continue;
        TRY(tridiagonal_top(krylov->diagonal, krylov->off_diagonal, steps, values, ritz_vector,
                            error));
        double residual = krylov->off_diagonal[steps - 1] * fabs(ritz_vector[steps - 1]);
        top->first = values[0];
        top->second = fmax(top->second, values[1]);
        top->converged =
            invariant || residual <= fmax(precision.tolerance * (top->first - top->second),
                                          ROUNDING_LEVEL * fabs(top->first));
    }
    krylov->steps = steps;
    combine_basis(krylov, ritz_vector, top->vector);
    return PLANTED_OK;
}

static Krylov krylov_create(const Operator *matrix, int most_steps, Arena *scratch) {
    const int capacity = (int)smaller(smaller(STEPS_MAX, most_steps),
                                      larger(STEPS_MIN, BASIS_FLOATS_MAX / matrix->size));
    return (Krylov){matrix, NEW(scratch, float, (capacity + 1) * matrix->size),
                    .capacity = capacity};
}

planted_status lanczos(const Operator *matrix, Precision precision, Spectrum *top, Arena *scratch,
                       planted_error *error) {
    const ArenaBlock *mark = scratch->newest;
    Krylov krylov = krylov_create(matrix, STEPS_MAX, scratch);
    TRY(arena_check(scratch, error));
    top->converged = false;
    top->second = -INFINITY;
    for (int products = 0; !top->converged && products < PRODUCTS_MAX; products += krylov.capacity)
        TRY(cycle(&krylov, precision, top, error));
    arena_rewind(scratch, mark);
    return PLANTED_OK;
}

planted_status lanczos_leading(const Operator *matrix, Precision precision, int most_steps,
                               RitzPairs *pairs, Arena *scratch, planted_error *error) {
    const ArenaBlock *mark = scratch->newest;
    Krylov krylov = krylov_create(matrix, most_steps, scratch);
    double *projected = NEW(scratch, double, krylov.capacity *krylov.capacity), values[STEPS_MAX];
    TRY(arena_check(scratch, error));
    Spectrum top = {0, -INFINITY, pairs->vectors, false};
    TRY(cycle(&krylov, precision, &top, error));
    pairs->converged = top.converged;
    const int steps = krylov.steps;
    for (int i = 0; i < steps; i++) {
        projected[i * steps + i] = krylov.diagonal[i];
        if (i)
            projected[i * steps + i - 1] = projected[(i - 1) * steps + i] =
                krylov.off_diagonal[i - 1];
    }
    TRY(symmetric_eigen(projected, steps, values, error));
    pairs->count = (int)smaller(pairs->count, steps);
    for (int k = 0; k < pairs->count; k++) {
        pairs->values[k] = values[k];
        combine_basis(&krylov, projected + k * steps, pairs->vectors + k * matrix->size);
    }
    arena_rewind(scratch, mark);
    return PLANTED_OK;
}
