#include "spike/structure/subspaces.h"

#include "linalg/subspace.h"
#include "linalg/vectors.h"
#include "special/frequencies.h"

/* A subspace has at most a third of the dimensions, and its basis at most 32 MB. */
enum { DIMENSIONS_PER_SIZE = 3, BASIS_FLOATS_MAX = 1 << 23 };

/* A candidate is only a start, and its eigenvalue is much more precise than its vector. */
static const Precision precision = {0.05, 1, 4, 48};

static planted_status reduce(const Deflated *whole, int size, const float *basis,
                             Subspace *subspace) {
    const Operator *matrix = &whole->search->matrix;
    Arena *arena = whole->job->scratch;
    const int64_t n = matrix->size;
    *subspace = (Subspace){size, basis, .matrix = NEW(arena, float, size *size)};
    const ArenaBlock *mark = arena->newest;
    float *images = NEW(arena, float, smaller(size, CANDIDATE_BLOCK) * n);
    TRY(job_memory(whole->job));
    for (int64_t first = 0; first < size; first += CANDIDATE_BLOCK) {
        const int64_t count = smaller(CANDIDATE_BLOCK, size - first);
        TRY(matrix->apply(matrix->context, basis + first * n, count, images));
        multiply((Product){count, size, n, by_rows(images, n), transposed(basis, n),
                           .out = subspace->matrix + first * size, .out_stride = size},
                 whole->job->threads);
    }
    arena_rewind(arena, mark);
    return PLANTED_OK;
}

static int largest_size(const CandidateSearch *search, int64_t available) {
    const int64_t room = smaller((int64_t)search->regime.length / DIMENSIONS_PER_SIZE,
                                 BASIS_FLOATS_MAX / search->matrix.size),
                  size = smaller(smaller(room, available), nested_sizes[SIZE_COUNT - 1]);
    return size < nested_sizes[0] ? 0 : (int)size;
}

planted_status smooth_subspace(const Deflated *whole, Subspace *subspace) {
    const CandidateSearch *s = whole->search;
    const int64_t n = s->matrix.size;
    const int size = largest_size(s, n);
    if (size == 0) return PLANTED_OK;
    float *basis = NEW(whole->job->scratch, float, size *n),
          *raw = NEW(whole->job->scratch, float, n);
    TRY(job_memory(whole->job));
    TRY(smoothest_directions(whole->job, s->shape, size, basis));
    if (!whitener_is_identity(s->whitener)) {
        for (float *row = basis; row < basis + size * n; row += n)
            whiten(s->whitener, COPY(raw, row, n), row);
        TRY(orthonormalise(basis, size, n, whole->job->scratch, whole->job->error));
    }
    return reduce(whole, size, basis, subspace);
}

planted_status likely_subspace(const Deflated *whole, Subspace *subspace) {
    const int size = largest_size(whole->search, whole->search->likely.count);
    return size ? reduce(whole, size, whole->search->likely.data, subspace) : PLANTED_OK;
}

/* A sparse spike raises its columns' variances. They are ranked before any scaling of the columns,
 * which would hide that. */
planted_status loud_subspace(const Deflated *whole, Subspace *subspace) {
    const CandidateSearch *s = whole->search;
    const int64_t n = s->matrix.size;
    const int size = largest_size(s, n);
    if (size == 0) return PLANTED_OK;
    float *basis = NEW(whole->job->scratch, float, size *n);
    double *loudness = CLONE(whole->job->scratch, double, s->diagonal, n);
    TRY(job_memory(whole->job));
    for (int64_t j = 0; j < n; j++) {
        const double scale = whitener_diagonal(s->whitener, j);
        for (int k = 0; k < whole->count; k++)
            loudness[j] -= square(whole->deflations[k * n + j]);
        if (s->whitener->bands == 1 && scale > 0) loudness[j] /= square(scale);
        if (scale == 0) loudness[j] = -INFINITY;
    }
    for (int i = 0; i < size; i++) {
        const int64_t column = largest_at(loudness, n);
        basis[i * n + column] = 1;
        loudness[column] = -INFINITY;
    }
    return reduce(whole, size, basis, subspace);
}

void subspace_catch_up(const Deflated *whole, Subspace *subspace) {
    const int64_t n = whole->search->matrix.size, size = subspace->size;
    float along[FACTORS_MAX];
    for (; subspace->deflated < whole->count; subspace->deflated++) {
        kernels()->dot_rows(&(Rows){subspace->basis, size, n, n}, NULL,
                            whole->deflations + subspace->deflated * n, along);
        for (int64_t i = 0; i < size; i++)
            add_scaled_f32(subspace->matrix + i * size, -along[i], along, size);
    }
}

static planted_status apply_rows(void *rows, const float *in, int64_t count, float *out) {
    const int64_t size = ((const Rows *)rows)->count;
    for (int64_t i = 0; i < count; i++)
        kernels()->dot_rows(rows, NULL, in + i * size, out + i * size);
    return PLANTED_OK;
}

planted_status top_eigenpair(const Deflated *whole, Rows matrix, double *value, float *vector) {
    Spectrum top = {1, .values = value, .vectors = vector};
    for (int64_t i = 0; i < matrix.count; i++)
        vector[i] = 1 / sqrtf((float)i + 1);
    return lanczos(&(Operator){matrix.count, apply_rows, &matrix}, precision, &top,
                   whole->job->scratch, whole->job->error);
}

/* Loud columns were chosen by the diagonal, so they are tested without it. In Gaussian noise the
 * columns' correlations are independent of their variances, and a Wigner matrix's entries of each
 * other. The top eigenvalue is then a little below the law's, which errs on the safe side. No
 * column is scaled up: many strong spikes take dimensions from all of them, which that would undo.
 */
void forget_diagonal(const Deflated *whole, const Subspace *subspace, float *matrix) {
    const Regime *regime = &whole->search->regime;
    const double freedom_share = fmax(1, regime->freedom - whole->count) / fmax(1, regime->freedom),
                 least_variance = rounding_share * whole->search->leading.values[0];
    const int size = subspace->size;
    float scales[FACTORS_MAX];
    for (int i = 0; i < size; i++) {
        const double variance = subspace->matrix[i * size + i];
        scales[i] = variance > least_variance
                        ? (float)fmin(1, regime->noise * sqrt(freedom_share / variance))
                        : 0;
    }
    COPY(matrix, subspace->matrix, size * size);
    for (int i = 0; i < size; i++) {
        float *row = matrix + i * size;
        if (regime->model == MODEL_WIGNER) {
            row[i] = 0;
            continue;
        }
        times_f32(row, row, scales, size);
        scale_f32(row, scales[i], row, size);
    }
}
