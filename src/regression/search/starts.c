#include "regression/search/starts.h"

#include "linalg/dense.h"
#include "linalg/subspace.h"
#include "linalg/vectors.h"

#include <stdlib.h>

enum { TILE = 256, RANK_POLYNOMIALS = 4, SLICES = 10 };

typedef struct {
    double value;
    int64_t position;
} Ranked;

static int by_value(const void *a, const void *b) {
    double left = ((const Ranked *)a)->value, right = ((const Ranked *)b)->value;
    return (left > right) - (left < right);
}

double *ranks_of(Arena *arena, const double *values, int64_t count) {
    Ranked *sorted = NEW(arena, Ranked, count);
    double *ranks = NEW(arena, double, count);
    if (!sorted || !ranks) return NULL;
    for (int64_t i = 0; i < count; i++)
        sorted[i] = (Ranked){values[i], i};
    qsort(sorted, (size_t)count, sizeof *sorted, by_value);
    for (int64_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && sorted[end].value == sorted[first].value)
            end++;
        for (int64_t i = first; i < end; i++)
            ranks[sorted[i].position] = (double)(first + end - 1) / 2;
    }
    return ranks;
}

static void center(double *values, int64_t count) {
    const double mean = mean_of(values, count);
    for (int64_t i = 0; i < count; i++)
        values[i] -= mean;
}

/* out = the sum of w z z', with |z|^2 capped */
static planted_status second_moment(const Sample *s, const double *weights, double cap,
                                    double *out) {
    const int64_t r = s->rank;
    const ArenaBlock *mark = s->job->scratch->newest;
    float *tile = NEW(s->job->scratch, float, TILE *r), *sums = NEW(s->job->scratch, float, r *r);
    TRY(job_memory(s->job));
    for (int64_t first = 0; first < s->response.rows; first += TILE) {
        const int64_t count = smaller(TILE, s->response.rows - first);
        const float *z = s->z + first * r;
        for (int64_t i = 0; i < count; i++) {
            double energy = dot_f32(z + i * r, z + i * r, r);
            scale_f32(tile + i * r, weights[first + i] * (energy > cap ? cap / energy : 1),
                      z + i * r, r);
        }
        multiply((Product){r, r, count, transposed(tile, r), by_rows(z, r), .out = sums,
                           .out_stride = r, .accumulate = first > 0, .lower = true},
                 1);
    }
    widen(out, sums, r * r);
    mirror_lower(out, r);
    arena_rewind(s->job->scratch, mark);
    return PLANTED_OK;
}

static planted_status extreme_eigenvectors(const Sample *s, double *matrix, double *vectors,
                                           double *extremes) {
    const int64_t r = s->rank;
    double *values = NEW(s->job->scratch, double, r);
    TRY(job_memory(s->job));
    TRY(symmetric_eigen(matrix, r, values, s->job->error));
    COPY(vectors, matrix, r);
    COPY(vectors + r, matrix + (r - 1) * r, r);
    extremes[0] = values[0];
    extremes[1] = values[r - 1];
    return PLANTED_OK;
}

planted_status hessian_starts(const Sample *s, const double *weights, double *starts,
                              double *eigenvalues) {
    double *matrix = NEW(s->job->scratch, double, s->rank * s->rank);
    TRY(second_moment(s, weights, 2 * (double)s->rank + 4, matrix));
    return extreme_eigenvectors(s, matrix, starts, eigenvalues);
}

planted_status column_starts(const Sample *s, double *starts) {
    const int64_t r = s->rank, p = s->subset.column_count;
    Candidate column = {.direction = NEW(s->job->scratch, double, r)};
    double *gains = NEW(s->job->scratch, double, p);
    TRY(job_memory(s->job));
    Sample few = *s; /* a start need not be exact */
    few.response.rows = smaller(s->response.rows, larger(500, s->response.rows / 4));
    TRY(sample_thin(s, few.response.rows, r, &few));
    Newton quick;
    TRY(newton_create(&few, &quick));
    for (int64_t turn = 0; turn < p + smaller(p, COLUMN_STARTS); turn++) {
        int64_t j = turn < p ? turn : largest_at(gains, p);
        double *direction = turn < p ? column.direction : starts + (turn - p) * r;
        for (int64_t k = 0; k < r; k++)
            direction[k] = s->axes[k * p + j] * sqrt(s->variances[k]);
        normalise(direction, r);
        column.smooth = (Smooth){.curve.segments = 8, .penalty = 1e-4};
        if (turn < p) newton_fit_curve(&quick, &column, false);
        gains[j] = turn < p ? -column.smooth.objective : -INFINITY;
    }
    return PLANTED_OK;
}

/* The direction most correlated with any mixture of the rank polynomials: a smooth kind of SIR. */
static planted_status inverse_regression_start(const Sample *s, const double *polynomials,
                                               double *start) {
    const int64_t n = s->response.rows, r = s->rank;
    float *basis = NEW(s->job->scratch, float, RANK_POLYNOMIALS *n),
          *moments = NEW(s->job->scratch, float, RANK_POLYNOMIALS *r);
    double energies[RANK_POLYNOMIALS];
    TRY(job_memory(s->job));
    narrow(basis, polynomials, RANK_POLYNOMIALS * n);
    TRY(orthonormalise(basis, RANK_POLYNOMIALS, n, s->job->scratch, s->job->error));
    multiply((Product){RANK_POLYNOMIALS, r, n, by_rows(basis, n), by_rows(s->z, r), .out = moments,
                       .out_stride = r},
             1);
    TRY(diagonalise_rows(moments, RANK_POLYNOMIALS, r, energies, s->job->scratch, s->job->error));
    widen(start, moments, r);
    return PLANTED_OK;
}

planted_status moment_starts(const Sample *s, double *starts) {
    const int64_t n = s->response.rows, r = s->rank;
    double *y = CLONE(s->job->scratch, double, s->response.y, n),
           *weights = NEW(s->job->scratch, double, n);
    double *powers = NEW(s->job->scratch, double, RANK_POLYNOMIALS *n), eigenvalues[2];
    const double *ranks = ranks_of(s->job->scratch, s->response.y, n);
    TRY(job_memory(s->job));
    center(y, n);
    for (int degree = 0; degree < RANK_POLYNOMIALS; degree++) {
        for (int64_t i = 0; i < n; i++)
            powers[degree * n + i] = (2 * (ranks[i] + 0.5) / (double)n - 1) *
                                     (degree ? powers[(degree - 1) * n + i] : 1);
    }
    for (int degree = 0; degree < RANK_POLYNOMIALS; degree++)
        center(powers + degree * n, n);

    sample_moment(s, y, 0, starts);
    TRY(inverse_regression_start(s, powers, starts + r));
    TRY(hessian_starts(s, powers, starts + 2 * r, eigenvalues));
    TRY(hessian_starts(s, powers + n, starts + 4 * r, eigenvalues));
    const double reach = 3 * sqrt(dot(y, y, n) / (double)n);
    for (int64_t i = 0; i < n; i++)
        weights[i] = clamp(y[i], -reach, reach);
    center(weights, n);
    TRY(hessian_starts(s, weights, starts + 6 * r, eigenvalues));
    /* The partial trace of the third Hermite tensor, for odd links with no linear part. */
    for (int64_t i = 0; i < n; i++)
        weights[i] = y[i] * (dot_f32(s->z + i * r, s->z + i * r, r) - (double)r - 2);
    sample_moment(s, weights, 0, starts + 8 * r);
    return column_starts(s, starts + 9 * r);
}

/* Adds a slice's share of the kernel: the outer product of its mean for SIR, and the square of its
 * covariance less the identity for SAVE. `weights` average over the slice. */
static planted_status add_slice(const Sample *s, Classic method, const double *weights,
                                double share, double *work, double *kernel) {
    const int64_t r = s->rank;
    double *mean = work + r * r;
    sample_moment(s, weights, 0, mean);
    if (method == CLASSIC_SAVE) {
        TRY(second_moment(s, weights, INFINITY, work));
        matrix_product(r, r, 1, -1, mean, AS_IS, mean, AS_IS, 1, work);
        for (int64_t k = 0; k < r; k++)
            work[k * r + k] -= 1;
    }
    const double *factor = method == CLASSIC_SAVE ? work : mean;
    matrix_product(r, r, method == CLASSIC_SAVE ? r : 1, share, factor, TRANSPOSED, factor, AS_IS,
                   1, kernel);
    return PLANTED_OK;
}

planted_status classic_direction(const Sample *s, Classic method, double *direction) {
    Arena *arena = s->job->scratch;
    const int64_t n = s->response.rows, r = s->rank,
                  slices = larger(2, smaller(SLICES, n / (method == CLASSIC_SAVE ? 4 * r : 5)));
    double *weights = CLONE(arena, double, s->response.y, n), *kernel = NEW(arena, double, r *r),
           *work = NEW(arena, double, r *r + 2 * r), extremes[2];
    const double *ranks = ranks_of(arena, s->response.y, n);
    TRY(job_memory(s->job));
    center(weights, n);
    if (method == CLASSIC_PHD) TRY(second_moment(s, weights, INFINITY, kernel));
    for (int64_t slice = 0; method != CLASSIC_PHD && slice < slices; slice++) {
        for (int64_t i = 0; i < n; i++)
            weights[i] = (int64_t)((ranks[i] + 0.5) * (double)slices / (double)n) == slice;
        const double share = mean_of(weights, n);
        if (share == 0) continue;
        rescale(weights, 1 / (share * (double)n), n);
        TRY(add_slice(s, method, weights, share, work, kernel));
    }
    TRY(extreme_eigenvectors(s, kernel, work, extremes));
    COPY(direction, work + (extremes[0] >= -extremes[1] ? 0 : r), r);
    return PLANTED_OK;
}
