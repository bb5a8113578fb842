#include "prior/span.h"

#include "linalg/vectors.h"
#include "prior/denoiser.h"
#include "prior/fit/clusters.h"

/* The sizes of the mixture that stands in for a network. They are a budget, and leave each cluster
 * some draws for each factor. */
enum { CLUSTERS = 32, RANK = 24, DRAWS_PER_FACTOR = 4 };

/* No cluster is taken to describe its signals better than this, which bounds its odds against
 * another. */
static const double misfit_min = 1e-3;

/* A cluster this far below the best has under 1e-6 of its probability. */
static const double negligible_log_odds = 14;

static planted_status fit_to_draws(const Job *job, const Bank *bank, Mixture *m) {
    const int64_t rank =
        larger(1, smaller(RANK, smaller(bank->live / 2, bank->count / DRAWS_PER_FACTOR)));
    const double misfit = fmax(misfit_min, whitened_misfit(bank, prior_misfit(bank->prior)));
    *m = (Mixture){larger(1, smaller(CLUSTERS, bank->count / (DRAWS_PER_FACTOR * rank))), rank,
                   .length = bank->length};
    TRY(fit_clusters(job, bank_rows(bank, INT64_MAX), m));
    for (int64_t j = 0; j < m->clusters; j++) {
        float *variances = m->variances + j * rank;
        double outside = m->remainders[j];
        for (int64_t l = 0; l < rank; l++)
            outside -= variances[l];
        m->remainders[j] = (float)(fmax(outside, misfit) / (double)bank->live);
        for (int64_t l = 0; l < rank; l++)
            variances[l] = fmaxf(variances[l], m->remainders[j]);
    }
    return PLANTED_OK;
}

planted_status bank_mixture(const Job *job, const Bank *bank, Mixture *mixture) {
    if (bank->prior->kind != PRIOR_MIXTURE) return fit_to_draws(job, bank, mixture);
    *mixture = bank->prior->mixture;
    return bank->whitener ? mixture_whiten(&bank->prior->mixture, bank->whitener, mixture,
                                           job->scratch, job->error)
                          : PLANTED_OK;
}

static int64_t projection_count(const Mixture *m) {
    return m->clusters * (m->rank + 1);
}

planted_status span_create(const Job *job, const Bank *bank, const Mixture *m, Rows rows,
                           Span *span) {
    const int64_t n = m->length, k = rows.count, factors = m->clusters * m->rank;
    *span = (Span){m,
                   (int)k,
                   (double)bank->live,
                   NEW(job->scratch, double, k *k),
                   NEW(job->scratch, float, k *projection_count(m)),
                   NEW(job->scratch, float, factors),
                   NEW(job->scratch, float, m->clusters)};
    TRY(job_memory(job));
    for (int64_t i = 0; i < k; i++) {
        const float *row = rows.data + i * rows.stride;
        float *projections = span->projections + i * projection_count(m);
        kernels()->dot_rows(&(Rows){m->factors, factors, n, n}, NULL, row, projections);
        kernels()->dot_rows(&(Rows){m->means, m->clusters, n, n}, NULL, row, projections + factors);
        for (int64_t j = 0; j < k; j++)
            span->gram[i * k + j] = dot_f32(row, rows.data + j * rows.stride, n);
    }
    for (int64_t c = 0; c < m->clusters; c++) {
        const Rows own = mixture_factors(m, c);
        const float *mean = m->means + c * n;
        kernels()->dot_rows(&own, NULL, mean, span->offsets + c * m->rank);
        span->mean_energies[c] = (float)dot_f32(mean, mean, n);
    }
    return PLANTED_OK;
}

int64_t span_work_size(const Span *span) {
    return 3 * projection_count(span->mixture) + span->count;
}

double span_deviance(const Span *span, const double *weights, float *work) {
    const Mixture *m = span->mixture;
    const int64_t k = span->count, size = projection_count(m), factors = m->clusters * m->rank;
    float *scores = ZERO(work, size), *terms = work + size, *logs = work + 2 * size,
          *narrow_weights = work + 3 * size;
    double energy = 0;
    for (int64_t i = 0; i < k; i++)
        energy += weights[i] * dot(span->gram + i * k, weights, k);
    /* A signal is given at least the energy that noise could hide. */
    const double power = fmax(energy - span->live, sqrt(2 * span->live)), amplitude = sqrt(power),
                 across = fmax(1, span->live - (double)m->rank);
    narrow(narrow_weights, weights, k);
    kernels()->add_rows(&(Rows){span->projections, k, size, size}, NULL, narrow_weights, scores);
    add_scaled_f32(scores, -amplitude, span->offsets, factors);
    times_f32(scores, scores, scores, factors);
#pragma omp simd
    for (int64_t i = 0; i < factors; i++) {
        logs[i] = 1 + (float)power * m->variances[i];
        terms[i] = scores[i] / logs[i];
    }
    kernels()->activate((Function){FUNCTION_LOG, 0, 0}, logs, logs, factors);
    add_scaled_f32(terms, 1, logs, factors);
    double deviances[CLUSTERS_MAX], least = INFINITY, total = 0;
    for (int64_t c = 0; c < m->clusters; c++) {
        float along = 0, inside = 0;
#pragma omp simd reduction(+ : along, inside)
        for (int64_t i = c * m->rank; i < (c + 1) * m->rank; i++) {
            along += scores[i];
            inside += terms[i];
        }
        /* As in the denoiser, a cluster gives way to a signal that clearly lies outside it. */
        const double rest = fmax(0, energy - 2 * amplitude * scores[factors + c] +
                                        power * span->mean_energies[c] - along),
                     outside = 1 + fmax(power * m->remainders[c],
                                        energy_beyond_noise(rest, across, 1) / across);
        deviances[c] = inside + rest / outside + across * log(outside) - 2 * logf(m->weights[c]);
        least = fmin(least, deviances[c]);
    }
    for (int64_t c = 0; c < m->clusters; c++)
        total +=
            deviances[c] < least + 2 * negligible_log_odds ? exp((least - deviances[c]) / 2) : 0;
    return least - 2 * log(total);
}
