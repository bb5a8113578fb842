#include "prior/mixture.h"

#include "base/numbers.h"
#include "linalg/subspace.h"
#include "linalg/vectors.h"

planted_status mixture_allocate(Mixture *m, Arena *arena, planted_error *error) {
    m->weights = NEW(arena, float, m->clusters);
    m->means = NEW(arena, float, m->clusters * m->length);
    m->factors = NEW(arena, float, m->clusters * m->rank * m->length);
    m->variances = NEW(arena, float, m->clusters * m->rank);
    m->remainders = NEW(arena, float, m->clusters);
    return arena_check(arena, error);
}

/* How much more a factor varies than the remainder does. */
static double excess(const Mixture *m, int64_t cluster, int64_t factor) {
    return fmax(0, m->variances[cluster * m->rank + factor] - m->remainders[cluster]);
}

void mixture_draw(const Mixture *m, RngKey key, int64_t count, float *signals) {
    Rng choices = rng_open(key);
    LaneRngs normals = lanes_open(key);
    for (float *signal = signals; signal < signals + count * m->length; signal += m->length) {
        int64_t j = 0;
        for (double left = rng_uniform(&choices); j + 1 < m->clusters && left > m->weights[j]; j++)
            left -= m->weights[j];
        float scores[RANK_MAX];
        for (int64_t l = 0; l < m->rank; l++)
            scores[l] = (float)(sqrt(excess(m, j, l)) * rng_normal(&choices));
        kernels()->draw(&normals, DRAW_NORMAL, signal, m->length);
        mix_f32(signal, sqrtf(m->remainders[j]), signal, 1, m->means + j * m->length, m->length);
        Rows factors = mixture_factors(m, j);
        kernels()->add_rows(&factors, NULL, scores, signal);
    }
}

planted_status mixture_whiten(const Mixture *m, const Whitener *whitener, Mixture *out,
                              Arena *arena, planted_error *error) {
    const int64_t n = m->length;
    *out = *m;
    TRY(mixture_allocate(out, arena, error));
    COPY(out->weights, m->weights, m->clusters);
    double live = 0;
    for (int64_t i = 0; i < n; i++)
        live += whitener_diagonal(whitener, i) > 0;
    const double gain = whitener_mean_gain(whitener);
    for (int64_t j = 0; j < m->clusters; j++) {
        float *mean = out->means + j * n, *factors = out->factors + j * m->rank * n;
        double excesses[RANK_MAX];
        whiten(whitener, m->means + j * n, mean);
        for (int64_t l = 0; l < m->rank; l++) {
            whiten(whitener, m->factors + (j * m->rank + l) * n, factors + l * n);
            scale_f32(factors + l * n, sqrt(excess(m, j, l)), factors + l * n, n);
        }
        TRY(diagonalise_rows(factors, m->rank, n, excesses, arena, error));
        double remainder = m->remainders[j] * gain;
        double energy = dot_f32(mean, mean, n) + live * remainder +
                        (double)m->rank * mean_of(excesses, m->rank);
        scale_f32(mean, 1 / sqrt(energy), mean, n);
        out->remainders[j] = (float)(remainder / energy);
        for (int64_t l = 0; l < m->rank; l++)
            out->variances[j * m->rank + l] = (float)((remainder + excesses[l]) / energy);
    }
    return PLANTED_OK;
}

/* Together they have the cluster's variance, and the kurtosis of Student's law on 6 degrees of
 * freedom, or a little more. */
static const struct { double weight, variance; } spreads[] = {{0.75, 0.36}, {0.25, 2.92}};

planted_status mixture_lengthen_tails(const Mixture *m, Mixture *out, Arena *arena,
                                      planted_error *error) {
    const int64_t n = m->length, rank = m->rank;
    *out = (Mixture){COUNT_OF(spreads) * m->clusters, rank, .length = n};
    TRY(mixture_allocate(out, arena, error));
    for (int64_t c = 0; c < out->clusters; c++) {
        const int64_t j = c / COUNT_OF(spreads), part = c % COUNT_OF(spreads);
        const float *mean = m->means + j * n;
        double variance = (double)n * m->remainders[j];
        for (int64_t l = 0; l < rank; l++)
            variance += excess(m, j, l);
        /* Each keeps the cluster's energy, which stands for the signal's. */
        const double center = dot_f32(mean, mean, n),
                     gain = (center + variance) / (center + spreads[part].variance * variance);
        out->weights[c] = (float)(spreads[part].weight * m->weights[j]);
        out->remainders[c] = (float)(gain * spreads[part].variance * m->remainders[j]);
        scale_f32(out->means + c * n, sqrt(gain), mean, n);
        scale_f32(out->variances + c * rank, gain * spreads[part].variance, m->variances + j * rank,
                  rank);
        COPY(out->factors + c * rank * n, m->factors + j * rank * n, rank * n);
    }
    return PLANTED_OK;
}
