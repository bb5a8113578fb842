#include "linalg/lanczos.h"

#include "base/numbers.h"
#include "linalg/dense.h"
#include "linalg/vectors.h"

enum {
    STEPS_MAX = 160,

    BASIS_FLOATS_MAX = 1 << 24, /* longer vectors get a shorter basis and more restarts */
    PRODUCTS_MAX = 640
};

typedef struct {
    const Operator *matrix;
    float *basis;
    int capacity;
    double diagonal[STEPS_MAX], coupling[STEPS_MAX];
} Krylov;

/* Makes basis vector `step + 1`. Orthogonalising twice keeps the basis clean in float32. */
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
    krylov->coupling[step] = normalise_f32(next, n);
    return PLANTED_OK;
}

static planted_status cycle(Krylov *krylov, Precision precision, Spectrum *top,
                            planted_error *error) {
    const int64_t n = krylov->matrix->size;
    double ritz_vector[STEPS_MAX], values[2];
    COPY(krylov->basis, top->vector, n);
    normalise_f32(krylov->basis, n);
    int steps = 0;
    while (!top->converged && steps < krylov->capacity) {
        TRY(extend(krylov, steps++));
        double size = fabs(krylov->diagonal[0]) + krylov->coupling[0];
        bool exhausted = steps == n || krylov->coupling[steps - 1] <= 1e-6 * size;
        bool look = steps >= precision.least_steps && (steps < 32 || steps % 4 == 0);
        if (!exhausted && !look && steps < krylov->capacity) continue;
        TRY(tridiagonal_top(krylov->diagonal, krylov->coupling, steps, values, ritz_vector, error));
        double residual = krylov->coupling[steps - 1] * fabs(ritz_vector[steps - 1]);
        top->first = values[0];
        top->second = fmax(top->second, values[1]);
        top->converged =
            exhausted || residual <= fmax(precision.tolerance * (top->first - top->second),
                                          1e-6 * fabs(top->first));
    }
    float weights[STEPS_MAX];
    narrow(weights, ritz_vector, steps);
    ZERO(top->vector, n);
    kernels()->add_rows(&(Rows){krylov->basis, steps, n, n}, NULL, weights, top->vector);
    normalise_f32(top->vector, n);
    return PLANTED_OK;
}

planted_status lanczos(const Operator *matrix, Precision precision, Spectrum *top, Arena *scratch,
                       planted_error *error) {
    const ArenaBlock *mark = scratch->newest;
    Krylov krylov = {.matrix = matrix,
                     .capacity =
                         (int)larger(12, smaller(STEPS_MAX, BASIS_FLOATS_MAX / matrix->size))};
    krylov.basis = NEW(scratch, float, (krylov.capacity + 1) * matrix->size);
    TRY(arena_check(scratch, error));
    top->converged = false;
    top->second = -INFINITY;
    for (int products = 0; !top->converged && products < PRODUCTS_MAX; products += krylov.capacity)
        TRY(cycle(&krylov, precision, top, error));
    arena_rewind(scratch, mark);
    return PLANTED_OK;
}
