#include "regression/search/moments.h"

#include "linalg/dense.h"
#include "linalg/lanczos.h"
#include "linalg/vectors.h"
#include "random/rng.h"
#include "regression/data/gram.h"

enum { TILE = 256 };

typedef struct {
    const Sample *sample;
    const double *weights;
    double cap;
} Weighting;

static const float *weigh_tile(void *context, Stripe tile, float *rows) {
    const Weighting *w = context;
    const int64_t r = w->sample->x.rank;
    const float *z = w->sample->x.z + tile.first * r;
    for (int64_t i = 0; i < tile.count; i++) {
        const double energy = dot_f32(z + i * r, z + i * r, r);
        scale_f32(rows + i * r,
                  w->weights[tile.first + i] * (energy > w->cap ? w->cap / energy : 1), z + i * r,
                  r);
    }
    return z;
}

planted_status second_moment(const Sample *s, const double *weights, double cap, double *out) {
    const Gram gram = {cut_gram_stripes(s->job, s->response.rows, s->x.rank), s->x.rank, TILE,
                       weigh_tile, &(Weighting){s, weights, cap}};
    return gram_sum(&gram, NULL, out);
}

/* Up to this rank a whole decomposition is as quick as Lanczos's method. Just above it, a test of
 * convergence costs more than many steps, so that many steps come before the first. */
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
    const Precision precision = {.tolerance = 1e-3, .pairs = 1, .least_steps = DECOMPOSED_RANK_MAX};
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
