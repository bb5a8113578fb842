#include "retrieval/estimates.h"

#include "base/numbers.h"
#include "linalg/lanczos.h"
#include "linalg/vectors.h"
#include "random/rng.h"
#include "retrieval/limits.h"

/* The spectral estimate is found to this angle. GAMP trusts it to this cosine, and stops once so
 * little of an index's variance is left or explained, or after so many rounds. */
static const double spectral_tolerance = 1e-2, first_cosine = 0.3, variance_min = 1e-5;
enum { ROUNDS_MAX = 300 };

typedef struct {
    Rows x;
    float *labels, *weights;
} Data;

static planted_status apply_weighted_moment(void *context, const float *in, int64_t count,
                                            float *out) {
    const Data *data = context;
    const int64_t dim = data->x.width;
    ZERO(out, count * dim);
    for (int64_t i = 0; i < count; i++)
        kernels()->gram_pass(&data->x, NULL, data->weights, in + i * dim, 1, out + i * dim);
    return PLANTED_OK;
}

/* Generalised approximate message passing (Rangan), with a Gaussian prior on theta*. An index that
 * is believed to be N(o, v) has the posterior mean y tanh(o y / v). */
static planted_status pass_messages(const Retrieval *r, const Data *data, float *estimate) {
    float *beliefs = NEW(r->arena, float, r->rows), *scores = NEW(r->arena, float, r->rows),
          *field = NEW(r->arena, float, r->dim);
    TRY(arena_check(r->arena, r->error));
    double variance = 1 - square(first_cosine);
    scale_f32(estimate, first_cosine, estimate, r->dim);
    for (int round = 0; round < ROUNDS_MAX && fmin(variance, 1 - variance) > variance_min;
         round++) {
        kernels()->dot_rows(&data->x, NULL, estimate, beliefs);
        for (int64_t i = 0; i < r->rows; i++) {
            const double mean = beliefs[i] - variance * scores[i], y = data->labels[i];
            scores[i] = (float)((y * tanh(mean * y / variance) - mean) / variance);
        }
        const double precision = dot_f32(scores, scores, r->rows) / (double)r->dim;
        ZERO(field, r->dim);
        kernels()->add_rows(&data->x, NULL, scores, field);
        variance = 1 / (1 + precision);
        mix_f32(estimate, variance / (double)r->dim, field, variance * precision, estimate, r->dim);
    }
    return PLANTED_OK;
}

/* Gaussian inputs look alike in every direction, so theta* is the first axis. */
planted_status retrieval_trial(const Retrieval *retrieval, double *squared_cosine) {
    const Retrieval *r = retrieval;
    float *x = NEW(r->arena, float, r->rows * r->dim), *estimate = NEW(r->arena, float, r->dim);
    Data data = {
        {x, r->rows, r->dim, r->dim}, NEW(r->arena, float, r->rows), NEW(r->arena, float, r->rows)};
    TRY(arena_check(r->arena, r->error));
    draw_normals((RngKey){r->seed, PURPOSE_INPUTS, 0}, x, r->rows * r->dim);
    draw_normals((RngKey){r->seed, PURPOSE_START, 0}, estimate, r->dim);
    for (int64_t i = 0; i < r->rows; i++) {
        data.labels[i] = fabsf(x[i * r->dim]);
        data.weights[i] = (float)spectral_weight(data.labels[i], (double)r->rows / (double)r->dim);
    }
    double value = 0;
    TRY(lanczos(&(Operator){r->dim, apply_weighted_moment, &data},
                (Precision){spectral_tolerance, 1, 0, 0}, &(Spectrum){1, 0, &value, estimate},
                r->arena, r->error));
    if (r->passes_messages) TRY(pass_messages(r, &data, estimate));
    *squared_cosine = square(estimate[0]) / dot_f32(estimate, estimate, r->dim);
    return PLANTED_OK;
}
