/* k-means, then the leading eigenpairs of each cluster. Held-out examples choose the number of
 * clusters and the rank, and correct the remainder, which the training rows underestimate. */
#include "linalg/subspace.h"
#include "linalg/vectors.h"
#include "prior/fit/fit.h"

#include <omp.h>

enum {
    DEFAULT_RANK_MAX = 48,
    DEFAULT_CLUSTERS_MAX = 64,
    ROWS_PER_CLUSTER = 16, /* at least */
    PLENTY = 16000, /* examples that leave no doubt about the most clusters, and none to spare */
    DEFAULT_FLOATS_MAX = 1 << 24
};

/* A prior is used on noisy signals, so it is judged with noise of this share of their energy. */
static const double judging_noise = 0.25;

/* Fits one cluster. Its remainder is left as the whole variance about the mean. */
static planted_status fit_cluster(Rows rows, const int32_t *labels, int64_t j, Mixture *m,
                                  Arena *scratch) {
    const int64_t n = m->length;
    int64_t size = 0;
    for (int64_t i = 0; i < rows.count; i++)
        size += labels[i] == j;
    float *members = NEW(scratch, float, size *n), *mean = m->means + j * n;
    TRY(arena_check(scratch, NULL));
    double energies[RANK_MAX], total = 0;
    for (int64_t i = 0; i < rows.count; i++)
        if (labels[i] == j) add_scaled_f32(mean, 1 / (double)size, rows.data + i * rows.stride, n);
    for (int64_t i = 0, at = 0; i < rows.count; i++) {
        if (labels[i] != j) continue;
        mix_f32(members + at, 1, rows.data + i * rows.stride, -1, mean, n);
        total += dot_f32(members + at, members + at, n);
        at += n;
    }
    TRY(principal_directions((Rows){members, size, n, n}, m->rank, m->factors + j * m->rank * n,
                             energies, scratch, NULL));
    narrow(m->variances + j * m->rank, energies, m->rank);
    m->weights[j] = (float)size / (float)rows.count;
    m->remainders[j] = (float)(total / (double)size);
    return PLANTED_OK;
}

static planted_status fit_clusters(const Job *job, Rows rows, Mixture *m) {
    int32_t *labels = NEW(job->scratch, int32_t, rows.count);
    TRY(job_memory(job));
    TRY(cluster_rows(job, rows, &m->clusters, labels));
    TRY(mixture_allocate(m, job->scratch, job->error));
    for (int64_t first = 0, wave = 4 * (int64_t)job->threads; first < m->clusters; first += wave) {
        bool fitted = true;
#pragma omp parallel for num_threads(job->threads) schedule(dynamic) reduction(&& : fitted)
        for (int64_t j = first; j < smaller(first + wave, m->clusters); j++) {
            Arena scratch = {0};
            fitted = fit_cluster(rows, labels, j, m, &scratch) == PLANTED_OK && fitted;
            arena_release(&scratch);
        }
        if (!fitted) return NO_MEMORY(job->error);
        TRY(job_progress(job, "fitting clusters",
                         fmin(1, (double)(first + wave) / (double)m->clusters)));
    }
    return PLANTED_OK;
}

/* Held-out rows as each cluster sees them: the energy about its mean, and along each factor. */
typedef struct {
    int64_t count;
    float *energies, *scores; /* clusters x count, and clusters x count x rank */
} Views;

static planted_status view_rows(const Job *job, const Mixture *m, Rows rows, Views *views) {
    const int64_t n = m->length;
    *views = (Views){rows.count, NEW(job->scratch, float, m->clusters *rows.count),
                     NEW(job->scratch, float, m->clusters *rows.count * m->rank)};
    float *centered = NEW(job->scratch, float, rows.count *n);
    TRY(job_memory(job));
    for (int64_t j = 0; j < m->clusters; j++) {
        for (int64_t i = 0; i < rows.count; i++) {
            mix_f32(centered + i * n, 1, rows.data + i * rows.stride, -1, m->means + j * n, n);
            views->energies[j * rows.count + i] =
                (float)dot_f32(centered + i * n, centered + i * n, n);
        }
        multiply((Product){rows.count, m->rank, n, by_rows(centered, n),
                           transposed(mixture_factors(m, j).data, n),
                           .out = views->scores + j * rows.count * m->rank, .out_stride = m->rank},
                 job->threads);
    }
    return PLANTED_OK;
}

typedef struct {
    int64_t clusters, rank;
    double shortfall; /* the energy that training rows' remainders lack */
    double misfit, score;
} Choice;

/* The training rows' energy across a cluster's first `rank` factors. */
static double energy_across(const Mixture *m, int64_t j, int64_t rank) {
    double energy = m->remainders[j];
    for (int64_t l = 0; l < rank; l++)
        energy -= m->variances[j * m->rank + l];
    return fmax(energy, 0);
}

static double remainder_for(const Mixture *m, int64_t j, const Choice *choice) {
    return fmax(energy_across(m, j, choice->rank) + choice->shortfall, 1e-5) /
           (double)(m->length - choice->rank);
}

/* The mean log-likelihood of noisy held-out rows under their best clusters, up to a constant. */
static void judge(const Mixture *m, const Views *views, double *best, Choice *choice) {
    const int64_t rank = choice->rank;
    const double noise = judging_noise / (double)m->length, across = (double)(m->length - rank);
    double *misses = best + views->count, trained_miss = 0;
    for (int64_t i = 0; i < views->count; i++)
        best[i] = -INFINITY;
    for (int64_t j = 0; j < m->clusters; j++) {
        const double remainder = remainder_for(m, j, choice), outer = remainder + noise;
        double precisions[RANK_MAX],
            fixed = across * (log(outer) + noise / outer) - 2 * logf(m->weights[j]);
        for (int64_t l = 0; l < rank; l++) {
            precisions[l] = 1 / (fmax(m->variances[j * m->rank + l], remainder) + noise);
            fixed += noise * precisions[l] - log(precisions[l]);
        }
        for (int64_t i = 0; i < views->count; i++) {
            const float *scores = views->scores + (j * views->count + i) * m->rank;
            double miss = views->energies[j * views->count + i], deviance = fixed;
            for (int64_t l = 0; l < rank; l++) {
                miss -= square(scores[l]);
                deviance += square(scores[l]) * precisions[l];
            }
            deviance += miss / outer;
            if (-deviance / 2 <= best[i]) continue;
            best[i] = -deviance / 2;
            misses[i] = fmax(miss, 0);
        }
        trained_miss += m->weights[j] * energy_across(m, j, rank);
    }
    choice->score = mean_of(best, views->count);
    choice->misfit = mean_of(misses, views->count);
    choice->shortfall = fmax(0, choice->misfit - trained_miss);
}

static planted_status choose_rank(const Job *job, const Mixture *m, Rows held_out, Choice *chosen) {
    Views views;
    double *scratch = NEW(job->scratch, double, 2 * held_out.count);
    TRY(view_rows(job, m, held_out, &views));
    chosen->score = -INFINITY;
    for (int64_t rank = m->rank; rank >= (option_given(job->options, "rank") ? m->rank : 1);
         rank = rank * 2 / 3) {
        Choice choice = {.clusters = m->clusters, .rank = rank};
        judge(m, &views, scratch, &choice);
        judge(m, &views, scratch, &choice); /* now with the shortfall made good */
        if (choice.score > chosen->score) *chosen = choice;
    }
    return PLANTED_OK;
}

/* Doubles the clusters until the held-out score has fallen twice. */
static planted_status choose_clusters(const Job *job, const Examples *examples, int64_t most,
                                      int64_t rank, int64_t *clusters) {
    double best = -INFINITY;
    for (int64_t count = 1, falls = 0; count <= most && falls < 2; count *= 2) {
        const ArenaBlock *mark = job->scratch->newest;
        Mixture m = {.clusters = count, .rank = rank, .length = examples->length};
        Choice choice = {0};
        TRY(fit_clusters(job, training_rows(examples), &m));
        TRY(choose_rank(job, &m, held_out_rows(examples), &choice));
        arena_rewind(job->scratch, mark);
        falls = choice.score > best ? 0 : falls + 1;
        if (falls == 0) *clusters = count;
        best = fmax(best, choice.score);
    }
    return PLANTED_OK;
}

static planted_status keep(const Job *job, const Mixture *m, const Choice *choice,
                           planted_prior *prior) {
    const int64_t n = m->length, rank = choice->rank;
    Mixture *kept = &prior->mixture;
    *kept = (Mixture){.clusters = m->clusters, .rank = rank, .length = n};
    TRY(mixture_allocate(kept, &prior->arena, job->error));
    COPY(kept->weights, m->weights, m->clusters);
    COPY(kept->means, m->means, m->clusters * n);
    for (int64_t j = 0; j < m->clusters; j++) {
        kept->remainders[j] = (float)remainder_for(m, j, choice);
        COPY(kept->factors + j * rank * n, mixture_factors(m, j).data, rank * n);
        for (int64_t l = 0; l < rank; l++)
            kept->variances[j * rank + l] =
                fmaxf(m->variances[j * m->rank + l], kept->remainders[j]);
    }
    prior->kind = PRIOR_MIXTURE;
    prior->misfit = choice->misfit;
    return PLANTED_OK;
}

planted_status fit_mixture(const Job *job, const Examples *examples, planted_prior *prior) {
    const int64_t n = examples->length, trained = training_rows(examples).count;
    const int64_t rank =
        (int64_t)option_number_or(job->options, "rank", (double)smaller(DEFAULT_RANK_MAX, n / 2));
    if (rank >= n)
        return BAD_CALL(job->error, "--rank must be below the examples' length, %" PRId64, n);
    const int64_t most =
        larger(1, smaller(smaller(DEFAULT_CLUSTERS_MAX, trained / ROWS_PER_CLUSTER),
                          DEFAULT_FLOATS_MAX / (rank * n)));
    Mixture m = {.clusters = (int64_t)option_number_or(job->options, "clusters", (double)most),
                 .rank = rank,
                 .length = n};
    if (m.clusters > trained / 4)
        return BAD_CALL(job->error, "these examples allow at most %" PRId64 " clusters",
                        trained / 4);
    const bool plenty = examples->count >= PLENTY;
    if (!plenty && !option_given(job->options, "clusters"))
        TRY(choose_clusters(job, examples, most, rank, &m.clusters));
    Mixture refitted = m;
    Choice choice = {.rank = rank};
    TRY(fit_clusters(job, training_rows(examples), &m));
    TRY(choose_rank(job, &m, held_out_rows(examples), &choice));
    if (!plenty) TRY(fit_clusters(job, (Rows){examples->rows, examples->count, n, n}, &refitted));
    return keep(job, plenty ? &m : &refitted, &choice, prior);
}
