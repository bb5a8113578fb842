#include "linalg/whitener.h"

#include "base/numbers.h"
#include "linalg/vectors.h"

/* Multiplies x along each factor by its gain, or divides it. */
static void scale_along_factors(const Whitener *w, bool divide, float *x) {
    const Rows factors = {w->factors, w->factor_count, w->length, w->length};
    float moves[FACTORS_MAX];
    kernels()->dot_rows(&factors, NULL, x, moves);
    for (int k = 0; k < w->factor_count; k++)
        moves[k] *= (divide ? 1 / w->gains[k] : w->gains[k]) - 1;
    kernels()->add_rows(&factors, NULL, moves, x);
}

double whitener_mean_gain(const Whitener *w) {
    if (w->bands == 0) return 1;
    double informative = 0;
    for (int64_t j = 0; j < w->length; j++)
        informative += w->taps[j] > 0;
    return dot_f32(w->taps, w->taps, w->bands * w->length) / informative;
}

static void apply_diagonal(const Whitener *w, const float *in, float *out) {
    if (w->bands)
        times_f32(out, in, w->taps, w->length);
    else
        COPY(out, in, w->length);
}

void whiten(const Whitener *w, const float *in, float *out) {
    const int64_t n = w->length;
    apply_diagonal(w, in, out);
    for (int b = 1; b < w->bands; b++) {
        const int64_t lag = w->lags[b];
        kernels()->multiply_add(out + lag, w->taps + b * n + lag, in, out + lag, n - lag);
    }
    scale_along_factors(w, false, out);
}

void whiten_transposed(const Whitener *w, float *in, float *out) {
    const int64_t n = w->length;
    scale_along_factors(w, false, in);
    apply_diagonal(w, in, out);
    for (int b = 1; b < w->bands; b++) {
        const int64_t lag = w->lags[b];
        kernels()->multiply_add(out, w->taps + b * n + lag, in + lag, out, n - lag);
    }
}

/* Forward substitution with the banded part, for `count` vectors at once. Coordinate j of vector i
 * is x[j * count + i]. */
static void substitute(const Whitener *w, float *x, int64_t count) {
    const int64_t n = w->length;
    for (int64_t j = 0; w->bands && j < n; j++) {
        int32_t places[BANDS_MAX];
        float weights[BANDS_MAX];
        Rows earlier = {x, 0, count, count};
        for (int b = 1; b < w->bands; b++) {
            if (j < w->lags[b]) continue;
            places[earlier.count] = (int32_t)(j - w->lags[b]);
            weights[earlier.count++] = -w->taps[b * n + j];
        }
        if (earlier.count) kernels()->add_rows(&earlier, places, weights, x + j * count);
        for (int64_t i = 0; i < count; i++)
            x[j * count + i] = w->taps[j] > 0 ? x[j * count + i] / w->taps[j] : 0;
    }
}

void unwhiten(const Whitener *w, float *x) {
    scale_along_factors(w, true, x);
    substitute(w, x, 1);
}

void unwhiten_rows(const Whitener *w, float *rows, int64_t count, float *scratch) {
    const int64_t n = w->length;
    for (int64_t i = 0; i < count; i++) {
        scale_along_factors(w, true, rows + i * n);
        for (int64_t j = 0; j < n; j++)
            scratch[j * count + i] = rows[i * n + j];
    }
    substitute(w, scratch, count);
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < n; j++)
            rows[i * n + j] = scratch[j * count + i];
}
