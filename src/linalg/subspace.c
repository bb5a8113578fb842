#include "linalg/subspace.h"

#include "base/numbers.h"
#include "linalg/dense.h"
#include "linalg/vectors.h"

/* Spare directions and power iterations, of the sizes usual in randomised subspace iteration
 * (Halko, Martinsson and Tropp, 2011). More of either buys accuracy where the spectrum falls
 * slowly. */
enum { OVERSAMPLING = 8, POWER_ROUNDS = 2 };

/* Numerical rank. Float32's epsilon is 1.2e-7, so what falls below these shares is mostly rounding
 * error, and counts as zero. */
#define REMAINDER_MIN 1e-6  /* of a row's norm, left after Gram-Schmidt */
#define EIGENVALUE_MIN 1e-6 /* of the largest eigenvalue */
/* The same with a margin, where a row is divided by the eigenvalue's root, errors and all. */
#define DIVISOR_MIN 1e-5

planted_status orthonormalise(float *rows, int64_t count, int64_t length, Arena *scratch,
                              planted_error *error) {
    float *overlaps = NEW(scratch, float, count);
    TRY(arena_check(scratch, error));
    for (int64_t i = 0; i < count; i++) {
        float *row = rows + i * length;
        const Rows earlier = {rows, i, length, length};
        double remainder = normalise_f32(row, length) > 0;
        for (int pass = 0; pass < 2; pass++) {
            kernels()->dot_rows(&earlier, NULL, row, overlaps);
            scale_f32(overlaps, -1, overlaps, i);
            kernels()->add_rows(&earlier, NULL, overlaps, row);
            remainder *= normalise_f32(row, length);
        }
        if (remainder < REMAINDER_MIN) ZERO(row, length);
    }
    return PLANTED_OK;
}

/* The Rayleigh-Ritz step. `scores` is depth x count. Each of the first `wanted` eigenvectors of its
 * Gram matrix gives one row of `out`, as a combination of the `count` rows. */
static planted_status rayleigh_ritz(Strided scores, int64_t depth, const float *rows, int64_t count,
                                    int64_t length, int64_t wanted, float *out, double *values,
                                    Arena *scratch, planted_error *error) {
    float *gram = NEW(scratch, float, count *count);
    double *vectors = NEW(scratch, double, count *count), *all_values = NEW(scratch, double, count);
    TRY(arena_check(scratch, error));
    multiply((Product){count,
                       count,
                       depth,
                       {scores.data, scores.column_stride, scores.row_stride},
                       scores,
                       .out = gram,
                       .out_stride = count},
             1);
    widen(vectors, gram, count * count);
    TRY(symmetric_eigen(vectors, count, all_values, error));
    narrow(gram, vectors, count * count);
    multiply((Product){wanted, length, count, by_rows(gram, count), by_rows(rows, length),
                       .out = out, .out_stride = length},
             1);
    for (int64_t i = 0; i < wanted; i++)
        values[i] = fmax(0, all_values[i]);
    return PLANTED_OK;
}

planted_status principal_directions(Rows rows, int64_t rank, float *directions, double *eigenvalues,
                                    Arena *scratch, planted_error *error) {
    const ArenaBlock *mark = scratch->newest;
    const int64_t n = rows.width, size = rank + OVERSAMPLING;
    float *basis = NEW(scratch, float, size *n), *scores = NEW(scratch, float, rows.count *size);
    TRY(arena_check(scratch, error));
    for (int64_t i = 0; i < rows.count; i++)
        add_scaled_f32(basis + i % size * n, 1, rows.data + i * rows.stride, n);
    for (int round = 0;; round++) {
        TRY(orthonormalise(basis, size, n, scratch, error));
        multiply((Product){rows.count, size, n, by_rows(rows.data, rows.stride),
                           transposed(basis, n), .out = scores, .out_stride = size},
                 1);
        if (round == POWER_ROUNDS) break;
        multiply((Product){size, n, rows.count, transposed(scores, size),
                           by_rows(rows.data, rows.stride), .out = basis, .out_stride = n},
                 1);
    }
    TRY(rayleigh_ritz(by_rows(scores, size), rows.count, basis, size, n, rank, directions,
                      eigenvalues, scratch, error));
    for (int64_t i = 0; i < rank; i++) {
        if (eigenvalues[i] <= EIGENVALUE_MIN * eigenvalues[0]) ZERO(directions + i * n, n);
    }
    rescale(eigenvalues, 1 / (double)rows.count, rank);
    arena_rewind(scratch, mark);
    return PLANTED_OK;
}

planted_status diagonalise_rows(float *rows, int64_t count, int64_t length, double *eigenvalues,
                                Arena *scratch, planted_error *error) {
    const ArenaBlock *mark = scratch->newest;
    const float *before = CLONE(scratch, float, rows, count *length);
    TRY(rayleigh_ritz(transposed(before, length), length, before, count, length, count, rows,
                      eigenvalues, scratch, error));
    for (int64_t i = 0; i < count; i++)
        scale_f32(rows + i * length,
                  eigenvalues[i] > DIVISOR_MIN * eigenvalues[0] ? 1 / sqrt(eigenvalues[i]) : 0,
                  rows + i * length, length);
    arena_rewind(scratch, mark);
    return PLANTED_OK;
}
