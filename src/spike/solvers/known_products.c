#include "spike/solvers/known_products.h"

#include "linalg/vectors.h"
#include "spike/spectrum.h"

/* What lies outside the span gets the noise's mean product in place of its own. If it has this
 * share of the vector's length, that adds 0.04% to the variance of the messages' noise. */
static const double outside_share_max = 0.02;

/* The vectors and their products take at most 16 MB, and an eighth of what the data do. */
enum { CAPACITY = 24, FLOATS_MAX = 1 << 22, ROWS_MIN = 8 * 2 * CAPACITY };

planted_status known_products_create(Observation *o, int spikes, KnownProducts *known) {
    const int64_t n = o->length;
    *known = (KnownProducts){.observation = o};
    /* Only white noise beside one spike has a known mean product. */
    if (o->model != MODEL_WISHART || o->callback || !observation_is_ideal(o) || spikes > 1 ||
        !o->top.found || o->top.count > 1 || o->freedom < ROWS_MIN || o->covariance.formed)
        return PLANTED_OK;
    known->capacity = (int)smaller(CAPACITY, FLOATS_MAX / (2 * n));
    known->basis = NEW(o->job->scratch, float, known->capacity *n);
    known->images = NEW(o->job->scratch, float, known->capacity *n);
    known->outside = NEW(o->job->scratch, float, n);
    TRY(job_memory(o->job));
    /* A spike's eigenvector, from which the messages start, comes with its product. */
    if (known->capacity == 0 || o->top.converged < 1 || !top_is_spike(o, 0)) return PLANTED_OK;
    scale_f32(known->images, o->top.values[0], COPY(known->basis, o->top.vectors, n), n);
    known->count = 1;
    return PLANTED_OK;
}

planted_status known_products_apply(KnownProducts *known, const float *in, int64_t count,
                                    float *out) {
    const Operator matrix = observation_matrix(known->observation);
    const int64_t n = matrix.size;
    if (known->count == known->capacity) return matrix.apply(matrix.context, in, count, out);
    const Rows basis = {known->basis, known->count, n, n},
               images = {known->images, known->count, n, n};
    float *outside = COPY(known->outside, in, n), overlaps[CAPACITY];
    ZERO(out, n);
    for (int pass = 0; pass < 2; pass++) { /* one loses orthogonality in float32 */
        kernels()->dot_rows(&basis, NULL, outside, overlaps);
        kernels()->add_rows(&images, NULL, overlaps, out);
        scale_f32(overlaps, -1, overlaps, known->count);
        kernels()->add_rows(&basis, NULL, overlaps, outside);
    }
    const double length = normalise_f32(outside, n);
    if (square(length) <= square(outside_share_max) * dot_f32(in, in, n)) {
        add_scaled_f32(out, length * square(known->observation->noise), outside, n);
        return PLANTED_OK;
    }
    float *image = known->images + known->count * n;
    TRY(matrix.apply(matrix.context, outside, 1, image));
    COPY(known->basis + known->count * n, outside, n);
    known->count++;
    add_scaled_f32(out, length, image, n);
    return PLANTED_OK;
}
