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

void unwhiten(const Whitener *w, float *x) {
    const int64_t n = w->length;
    scale_along_factors(w, true, x);
    for (int64_t j = 0; w->bands && j < n; j++) {
        double rest = x[j];
        for (int b = 1; b < w->bands; b++)
            if (j >= w->lags[b]) rest -= (double)w->taps[b * n + j] * x[j - w->lags[b]];
        x[j] = w->taps[j] > 0 ? (float)(rest / w->taps[j]) : 0;
    }
}
