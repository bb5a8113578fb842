#include "linalg/lanczos.h"

#include "base/numbers.h"
#include "linalg/dense.h"
#include "linalg/vectors.h"

/* Budgets. They bound memory and time, and a run that reaches the last reports no convergence. */
enum {
    /* A cycle takes up to these steps, and then the run restarts from its best vectors. */
    CYCLE_STEPS = 152,
    CYCLE_STEPS_PER_PAIR = 8,
    BASIS_FLOATS_MAX = 1 << 24, /* 64 MB: longer vectors get a shorter basis and more restarts */
    SPARE_STEPS_MIN = 10,       /* beyond two for each pair, however long the vectors are */
    CYCLES = 4
};

/* A test of convergence solves a tridiagonal eigenproblem, so a long cycle tests only at times. */
enum { STEPS_ALWAYS_TESTED = 32, TEST_INTERVAL = 4 };

/* About 8 times float32's epsilon. A residual below this share of the matrix's norm is rounding
 * error in the products, which further steps cannot remove. */
#define ROUNDING_LEVEL 1e-6

/* An orthonormal basis of the Krylov subspace, and the tridiagonal form of the matrix in it. */
typedef struct {
    const Operator *matrix;
    int capacity, steps;
    float *basis, *overlaps;
    double *diagonal, *off_diagonal;
    double *ritz_values, *ritz_vectors; /* of the tridiagonal form */
} Krylov;

/* Makes the next basis vector. One pass of Gram-Schmidt loses orthogonality in float32, and a
 * second restores it. */
static planted_status extend(Krylov *krylov) {
    const int64_t n = krylov->matrix->size, step = krylov->steps++;
    float *next = krylov->basis + (step + 1) * n, *overlaps = krylov->overlaps;
    TRY(krylov->matrix->apply(krylov->matrix->context, next - n, 1, next));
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

static planted_status find_ritz_pairs(Krylov *krylov, int count, planted_error *error) {
    return tridiagonal_top(krylov->diagonal, krylov->off_diagonal, krylov->steps,
                           (int)smaller(count, krylov->steps), krylov->ritz_values,
                           krylov->ritz_vectors, error);
}

/* Of the first `count` pairs. It needs one more Ritz value, where there is one. */
static int count_converged(const Krylov *krylov, int count, double tolerance) {
    const int steps = krylov->steps;
    const double *values = krylov->ritz_values,
                 rounding = ROUNDING_LEVEL * (fabs(values[0]) + krylov->off_diagonal[0]);
    for (int k = 0; k < count; k++) {
        if (k == steps) return k;
        const double residual = krylov->off_diagonal[steps - 1] *
                                fabs(krylov->ritz_vectors[k * steps + steps - 1]),
                     gap = fmin(k ? values[k - 1] - values[k] : INFINITY,
                                k + 1 < steps ? values[k] - values[k + 1] : 0);
        if (steps < krylov->matrix->size && residual > fmax(tolerance * gap, rounding)) return k;
    }
    return count;
}

/* Grows a basis from its first vector, until the pairs converge or the basis is full. */
static planted_status cycle(Krylov *krylov, Precision precision, planted_error *error) {
    const int interval = TEST_INTERVAL * (int)divide_up(precision.pairs, TEST_INTERVAL);
    normalise_f32(krylov->basis, krylov->matrix->size);
    for (krylov->steps = 0; krylov->steps < krylov->capacity;) {
        TRY(extend(krylov));
        const int steps = krylov->steps;
        const double rest = krylov->off_diagonal[steps - 1],
                     norm = fabs(krylov->diagonal[0]) + krylov->off_diagonal[0];
        /* The basis spans an invariant subspace, so the Ritz values are exact. If they are too few,
         * the rounding error that is left serves as a fresh start. */
        if (rest == 0 || (rest <= ROUNDING_LEVEL * norm && steps >= precision.pairs)) break;
        if (steps < larger(precision.least_steps, 2 * precision.pairs) ||
            (steps >= STEPS_ALWAYS_TESTED && steps % interval))
            continue;
        TRY(find_ritz_pairs(krylov, precision.pairs + 1, error));
        if (count_converged(krylov, precision.pairs, precision.tolerance) == precision.pairs) break;
    }
    return PLANTED_OK;
}

static planted_status harvest(Krylov *krylov, double tolerance, Spectrum *top,
                              planted_error *error) {
    const int64_t n = krylov->matrix->size;
    const int steps = krylov->steps;
    TRY(find_ritz_pairs(krylov, top->count + 1, error));
    top->count = (int)smaller(top->count, steps);
    top->converged = count_converged(krylov, top->count, tolerance);
    for (int k = 0; k < top->count; k++) {
        float *vector = ZERO(top->vectors + k * n, n);
        top->values[k] = krylov->ritz_values[k];
        narrow(krylov->overlaps, krylov->ritz_vectors + k * steps, steps);
        kernels()->add_rows(&(Rows){krylov->basis, steps, n, n}, NULL, krylov->overlaps, vector);
        normalise_f32(vector, n);
    }
    return PLANTED_OK;
}

planted_status lanczos(const Operator *matrix, Precision precision, Spectrum *top, Arena *scratch,
                       planted_error *error) {
    const ArenaBlock *mark = scratch->newest;
    const int64_t n = matrix->size, wanted = top->count,
                  cycle_steps = precision.most_steps ? precision.most_steps
                                                     : CYCLE_STEPS + CYCLE_STEPS_PER_PAIR * wanted,
                  capacity = smaller(smaller(n, cycle_steps),
                                     larger(2 * wanted + SPARE_STEPS_MIN, BASIS_FLOATS_MAX / n)),
                  cycles = precision.most_steps ? 1 : divide_up(CYCLES * cycle_steps, capacity);
    Krylov krylov = {matrix,
                     (int)capacity,
                     .basis = NEW(scratch, float, (capacity + 1) * n),
                     .overlaps = NEW(scratch, float, capacity),
                     .diagonal = NEW(scratch, double, capacity),
                     .off_diagonal = NEW(scratch, double, capacity),
                     .ritz_values = NEW(scratch, double, wanted + 1),
                     .ritz_vectors = NEW(scratch, double, (wanted + 1) * capacity)};
    TRY(arena_check(scratch, error));
    precision.pairs = (int)smaller(precision.pairs, smaller(wanted, n));
    COPY(krylov.basis, top->vectors, n);
    for (int64_t done = 0; done < cycles; done++) {
        TRY(cycle(&krylov, precision, error));
        TRY(harvest(&krylov, precision.tolerance, top, error));
        if (top->converged >= smaller(precision.pairs, top->count)) break;
        /* Ritz vectors have parallel residuals, so a few steps from their sum span them again. */
        ZERO(krylov.basis, n);
        for (int k = 0; k < top->count; k++)
            add_scaled_f32(krylov.basis, 1, top->vectors + k * n, n);
    }
    arena_rewind(scratch, mark);
    return PLANTED_OK;
}
