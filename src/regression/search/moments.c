#include "regression/search/moments.h"

#include "linalg/dense.h"
#include "linalg/lanczos.h"
#include "linalg/vectors.h"
#include "random/rng.h"

enum { TILE = 256 };

planted_status second_moment(const Sample *s, const double *weights, double cap, double *out) {
    const int64_t r = s->x.rank;
    const ArenaBlock *mark = s->job->scratch->newest;
    float *tile = NEW(s->job->scratch, float, TILE *r), *sums = NEW(s->job->scratch, float, r *r);
    TRY(job_memory(s->job));
    for (int64_t first = 0; first < s->response.rows; first += TILE) {
        const int64_t count = smaller(TILE, s->response.rows - first);
        const float *z = s->x.z + first * r;
        for (int64_t i = 0; i < count; i++) {
            double energy = dot_f32(z + i * r, z + i * r, r);
            scale_f32(tile + i * r, weights[first + i] * (energy > cap ? cap / energy : 1),
                      z + i * r, r);
        }
        multiply((Product){r, r, count, transposed(tile, r), by_rows(z, r), .out = sums,
                           .out_stride = r, .accumulate = first > 0, .lower = true},
                 1);
        TRY(job_poll(s->job));
    }
    widen(out, sums, r * r);
    mirror_lower(out, r);
    arena_rewind(s->job->scratch, mark);
    return PLANTED_OK;
}

/* Up to this rank a whole decomposition is as quick as Lanczos's method. */
enum { DECOMPOSED_RANK_MAX = 32 };

typedef struct {
    Rows matrix;
    double sign;
} Signed;

static planted_status apply_signed(void *context, const float *in, int64_t count, float *out) {
    const Signed *s = context;
    const int64_t r = s->matrix.width;
    for (int64_t k = 0; k < count; k++)
        kernels()->dot_rows(&s->matrix, NULL, in + k * r, out + k * r);
    scale_f32(out, s->sign, out, count * r);
    return PLANTED_OK;
}

static planted_status extremes_by_lanczos(const Job *job, const double *matrix, int64_t r,
                                          double *vectors, double *extremes) {
    const Precision precision = {.tolerance = 1e-3, .pairs = 1, .least_steps = 8};
    float *narrowed = NEW(job->scratch, float, r *r), *vector = NEW(job->scratch, float, r);
    TRY(job_memory(job));
    narrow(narrowed, matrix, r * r);
    for (int end = 0; end < 2; end++) {
        Signed context = {{narrowed, r, r, r}, end ? -1 : 1};
        Spectrum top = {1, .values = extremes + end, .vectors = vector};
        draw_normals((RngKey){job->seed, PURPOSE_START, 0}, vector, r);
        TRY(lanczos(&(Operator){r, apply_signed, &context}, precision, &top, job->scratch,
                    job->error));
        widen(vectors + end * r, vector, r);
        extremes[end] *= context.sign;
    }
    return job_poll(job);
}

planted_status extreme_eigenvectors(const Sample *s, double *matrix, double *vectors,
                                    double *extremes) {
    const int64_t r = s->x.rank;
    double values[DECOMPOSED_RANK_MAX];
    if (r > DECOMPOSED_RANK_MAX) return extremes_by_lanczos(s->job, matrix, r, vectors, extremes);
    TRY(symmetric_eigen(matrix, r, values, s->job->error));
    COPY(vectors, matrix, r);
    COPY(vectors + r, matrix + (r - 1) * r, r);
    extremes[0] = values[0];
    extremes[1] = values[r - 1];
    return PLANTED_OK;
}
