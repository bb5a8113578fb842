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
    int capacity, steps;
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

static void combine_basis(const Krylov *krylov, const double *coefficients, float *out) {
    const int64_t n = krylov->matrix->size;
    float weights[STEPS_MAX];
    narrow(weights, coefficients, krylov->steps);
    ZERO(out, n);
    kernels()->add_rows(&(Rows){krylov->basis, krylov->steps, n, n}, NULL, weights, out);
    normalise_f32(out, n);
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
    krylov->steps = steps;
    combine_basis(krylov, ritz_vector, top->vector);
    return PLANTED_OK;
}

static Krylov krylov_create(const Operator *matrix, int most_steps, Arena *scratch) {
    const int capacity =
        (int)smaller(smaller(STEPS_MAX, most_steps), larger(12, BASIS_FLOATS_MAX / matrix->size));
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
            projected[i * steps + i - 1] = projected[(i - 1) * steps + i] = krylov.coupling[i - 1];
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
