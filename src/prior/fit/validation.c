#include "prior/fit/validation.h"

#include "linalg/vectors.h"
#include "prior/schemas.h"

/* A prior is used on noisy signals, so it is scored with noise of this share of their energy. With
 * none, the score would be ruled by faint directions that no recovery can see.
 * bench/prior_constants.py varies it. */
static const double scoring_noise = 0.25;

/* The least share of a signal's energy that is left outside the factors. It keeps the likelihood
 * finite when the examples lie in a subspace. */
static const double remainder_min = 1e-5;

/* Each held-out row's squared distance from each cluster's mean, and its scores on the factors. */
typedef struct {
    int64_t count;
    float *energies, *scores; /* clusters x count, and clusters x count x rank */
} Projections;

static planted_status project_rows(const Job *job, const Mixture *m, Rows rows,
                                   Projections *projections) {
    const int64_t n = m->length;
    *projections = (Projections){rows.count, NEW(job->scratch, float, m->clusters *rows.count),
                                 NEW(job->scratch, float, m->clusters *rows.count * m->rank)};
    float *centered = NEW(job->scratch, float, rows.count *n);
    TRY(job_memory(job));
    for (int64_t j = 0; j < m->clusters; j++) {
        for (int64_t i = 0; i < rows.count; i++) {
            mix_f32(centered + i * n, 1, rows.data + i * rows.stride, -1, m->means + j * n, n);
            projections->energies[j * rows.count + i] =
                (float)dot_f32(centered + i * n, centered + i * n, n);
        }
        multiply((Product){rows.count, m->rank, n, by_rows(centered, n),
                           transposed(mixture_factors(m, j).data, n),
                           .out = projections->scores + j * rows.count * m->rank,
                           .out_stride = m->rank},
                 job->threads);
    }
    return PLANTED_OK;
}

/* The training rows' energy outside a cluster's first `rank` factors. */
static double energy_outside(const Mixture *m, int64_t j, int64_t rank) {
    double energy = m->remainders[j];
    for (int64_t l = 0; l < rank; l++)
        energy -= m->variances[j * m->rank + l];
    return fmax(energy, 0);
}

double remainder_for(const Mixture *m, int64_t cluster, const Validation *validation) {
    return fmax(energy_outside(m, cluster, validation->rank) + validation->optimism,
                remainder_min) /
           (double)(m->length - validation->rank);
}

/* The mean log-likelihood of noisy held-out rows under their best clusters, up to a constant. */
static void score_rank(const Mixture *m, const Projections *projections, double *best,
                       int64_t *nearest, Validation *validation) {
    const int64_t rank = validation->rank;
    const double noise = scoring_noise / (double)m->length, across = (double)(m->length - rank);
    double *residuals = best + projections->count, training_residual = 0;
    for (int64_t i = 0; i < projections->count; i++)
        best[i] = -INFINITY;
    for (int64_t j = 0; j < m->clusters; j++) {
        const double remainder = remainder_for(m, j, validation), outer = remainder + noise;
        double precisions[RANK_MAX],
            fixed = across * (log(outer) + noise / outer) - 2 * logf(m->weights[j]);
        for (int64_t l = 0; l < rank; l++) {
            precisions[l] = 1 / (fmax(m->variances[j * m->rank + l], remainder) + noise);
            fixed += noise * precisions[l] - log(precisions[l]);
        }
        for (int64_t i = 0; i < projections->count; i++) {
            const float *scores = projections->scores + (j * projections->count + i) * m->rank;
            double residual = projections->energies[j * projections->count + i], deviance = fixed;
            for (int64_t l = 0; l < rank; l++) {
                residual -= square(scores[l]);
                deviance += square(scores[l]) * precisions[l];
            }
            deviance += residual / outer;
            if (-deviance / 2 <= best[i]) continue;
            best[i] = -deviance / 2;
            residuals[i] = fmax(residual, 0);
            nearest[i] = j;
        }
        training_residual += m->weights[j] * energy_outside(m, j, rank);
    }
    validation->score = mean_of(best, projections->count);
    validation->misfit = mean_of(residuals, projections->count);
    validation->optimism = fmax(0, validation->misfit - training_residual);
}

/* Averages a fold's figures into those of the folds before it. */
static void pool(Validation *pooled, const Validation *fold, const Mixture *m,
                 const Projections *projections, const int64_t *nearest) {
    pooled->rank = fold->rank;
    pooled->rows += projections->count;
    const double share = (double)projections->count / (double)pooled->rows;
    pooled->optimism += share * (fold->optimism - pooled->optimism);
    pooled->misfit += share * (fold->misfit - pooled->misfit);
    pooled->score += share * (fold->score - pooled->score);
    for (int64_t i = 0; i < projections->count; i++)
        for (int64_t l = 0, j = nearest[i]; l < fold->rank; l++) {
            pooled->held_out_variance[l] +=
                square(projections->scores[(j * projections->count + i) * m->rank + l]);
            pooled->fitted_variance[l] += m->variances[j * m->rank + l];
        }
}

planted_status validate_ranks(const Job *job, const Mixture *m, Rows held_out, Validation *ranks) {
    Projections projections;
    double *scratch = NEW(job->scratch, double, 2 * held_out.count);
    int64_t *nearest = NEW(job->scratch, int64_t, held_out.count);
    TRY(project_rows(job, m, held_out, &projections));
    for (int64_t rank = m->rank;
         rank >= (prior_fit_options(job->options)->given.rank ? m->rank : 1); rank = rank * 2 / 3) {
        Validation validation = {.rank = rank};
        score_rank(m, &projections, scratch, nearest, &validation);
        score_rank(m, &projections, scratch, nearest,
                   &validation); /* again, with the optimism corrected */
        pool(ranks++, &validation, m, &projections, nearest);
    }
    return PLANTED_OK;
}

Validation best_rank(const Validation *ranks) {
    const Validation *best = ranks;
    for (const Validation *validation = ranks; validation->rank; validation++)
        if (validation->score > best->score) best = validation;
    return *best;
}
