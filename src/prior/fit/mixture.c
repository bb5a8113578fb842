/* k-means, then the leading eigenpairs of each cluster. Held-out examples choose the number of
 * clusters and the rank, and correct the remainder, which the training rows underestimate. */
#include "linalg/subspace.h"
#include "linalg/vectors.h"
#include "prior/fit/fit.h"
#include "prior/schemas.h"

#include <omp.h>

enum {
    DEFAULT_RANK_MAX = 48,
    DEFAULT_CLUSTERS_MAX = 64,
    ROWS_PER_CLUSTER = 16, /* at least */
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

/* How a number of clusters and a rank did on held-out rows. */
typedef struct {
    int64_t clusters, rank, judges;
    double shortfall; /* the energy that training rows' remainders lack */
    double misfit, score;
    /* The held-out rows' variance along each factor of their clusters, and the fit's own. */
    double found[RANK_MAX], expected[RANK_MAX];
} Choice;

/* The ranks tried fall by a third each time, which takes 12 steps from RANK_MAX. */
enum { RANKS_TRIED_MAX = 16 };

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
static void judge(const Mixture *m, const Views *views, double *best, int64_t *nearest,
                  Choice *choice) {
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
            nearest[i] = j;
        }
        trained_miss += m->weights[j] * energy_across(m, j, rank);
    }
    choice->score = mean_of(best, views->count);
    choice->misfit = mean_of(misses, views->count);
    choice->shortfall = fmax(0, choice->misfit - trained_miss);
}

/* Averages a fold's figures into those of the folds before it. */
static void pool(Choice *pooled, const Choice *fold, const Mixture *m, const Views *views,
                 const int64_t *nearest) {
    pooled->rank = fold->rank;
    pooled->judges += views->count;
    const double share = (double)views->count / (double)pooled->judges;
    pooled->shortfall += share * (fold->shortfall - pooled->shortfall);
    pooled->misfit += share * (fold->misfit - pooled->misfit);
    pooled->score += share * (fold->score - pooled->score);
    for (int64_t i = 0; i < views->count; i++)
        for (int64_t l = 0, j = nearest[i]; l < fold->rank; l++) {
            pooled->found[l] += square(views->scores[(j * views->count + i) * m->rank + l]);
            pooled->expected[l] += m->variances[j * m->rank + l];
        }
}

static planted_status judge_ranks(const Job *job, const Mixture *m, Rows held_out, Choice *ranks) {
    Views views;
    double *scratch = NEW(job->scratch, double, 2 * held_out.count);
    int64_t *nearest = NEW(job->scratch, int64_t, held_out.count);
    TRY(view_rows(job, m, held_out, &views));
    for (int64_t rank = m->rank;
         rank >= (prior_fit_options(job->options)->given.rank ? m->rank : 1); rank = rank * 2 / 3) {
        Choice choice = {.rank = rank};
        judge(m, &views, scratch, nearest, &choice);
        judge(m, &views, scratch, nearest, &choice); /* now with the shortfall made good */
        pool(ranks++, &choice, m, &views, nearest);
    }
    return PLANTED_OK;
}

static Choice best_of(const Choice *ranks) {
    const Choice *best = ranks;
    for (const Choice *choice = ranks; choice->rank; choice++)
        if (choice->score > best->score) best = choice;
    return *best;
}

/* Fits mixtures of the sizes in `sizes` to every fold, and chooses their rank. */
static planted_status cross_validate(const Job *job, const Examples *examples, Mixture sizes,
                                     Choice *chosen) {
    Choice *ranks = NEW(job->scratch, Choice, RANKS_TRIED_MAX);
    for (int fold = 0; fold < examples->folds; fold++) {
        const ArenaBlock *mark = job->scratch->newest;
        Mixture m = sizes;
        Split split;
        TRY(split_examples(job, examples, fold, PLENTY, &split));
        TRY(fit_clusters(job, split.training, &m));
        TRY(judge_ranks(job, &m, split.held_out, ranks));
        arena_rewind(job->scratch, mark);
    }
    *chosen = best_of(ranks);
    chosen->clusters = sizes.clusters;
    return PLANTED_OK;
}

/* Doubles the clusters, up to those in `most`, until the held-out score has fallen twice. */
static planted_status choose_clusters(const Job *job, const Examples *examples, Mixture most,
                                      Choice *chosen) {
    Mixture m = most;
    m.clusters = 1;
    for (int falls = 0; m.clusters <= most.clusters && falls < 2; m.clusters *= 2) {
        Choice choice;
        TRY(cross_validate(job, examples, m, &choice));
        falls = m.clusters == 1 || choice.score > chosen->score ? 0 : falls + 1;
        if (falls == 0) *chosen = choice;
    }
    return PLANTED_OK;
}

/* Makes the values fall, by pooling adjacent violators. */
static void make_decreasing(double *values, int64_t count) {
    for (int64_t last = 1; last < count; last++) {
        int64_t first = last;
        double sum = values[last];
        while (first > 0 && values[first - 1] < sum / (double)(last - first + 1))
            sum += values[--first];
        for (int64_t i = first; i <= last; i++)
            values[i] = sum / (double)(last - first + 1);
    }
}

/* Factors learnt from a few sources overstate a new source's variance along the first of them, and
 * understate it along the later ones. */
static void correct_variances(Choice *choice, Mixture *m) {
    make_decreasing(choice->found, choice->rank);
    for (int64_t l = 0; l < choice->rank && choice->expected[l] > 0; l++)
        for (int64_t j = 0; j < m->clusters; j++) {
            float *variance = m->variances + j * m->rank + l;
            /* No variance of unit rows passes 1. */
            *variance = (float)clamp(*variance * choice->found[l] / choice->expected[l],
                                     m->remainders[j], 1);
        }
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

/* With plenty of independent examples one fit serves, and the held-out ones are not missed. */
static planted_status fit_once(const Job *job, const Examples *examples, Mixture m,
                               planted_prior *prior) {
    Choice *ranks = NEW(job->scratch, Choice, RANKS_TRIED_MAX);
    Split split;
    TRY(split_examples(job, examples, 0, examples->count, &split));
    TRY(fit_clusters(job, split.training, &m));
    TRY(judge_ranks(job, &m, split.held_out, ranks));
    const Choice choice = best_of(ranks);
    return keep(job, &m, &choice, prior);
}

planted_status fit_mixture(const Job *job, const Examples *examples, planted_prior *prior) {
    const int64_t n = examples->length, trained = fewest_training_rows(examples);
    const int64_t rank =
        GIVEN_OR(prior_fit_options(job->options), rank, smaller(DEFAULT_RANK_MAX, n / 2));
    if (rank >= n)
        return BAD_CALL(job->error, OPTION("rank") " must be below the examples' length, %" PRId64,
                        n);
    const int64_t most =
        larger(1, smaller(smaller(DEFAULT_CLUSTERS_MAX, trained / ROWS_PER_CLUSTER),
                          DEFAULT_FLOATS_MAX / (rank * n)));
    Mixture m = {.clusters = GIVEN_OR(prior_fit_options(job->options), clusters, most),
                 .rank = rank,
                 .length = n};
    if (m.clusters > trained / 4)
        return BAD_CALL(job->error, "these examples allow at most %" PRId64 " clusters",
                        trained / 4);
    if (examples->count >= PLENTY && !examples->share_sources)
        return fit_once(job, examples, m, prior);
    Choice choice = {0};
    Rows rows;
    TRY((prior_fit_options(job->options)->given.clusters ? cross_validate : choose_clusters)(
        job, examples, m, &choice));
    m.clusters = choice.clusters;
    TRY(all_examples(job, examples, &rows));
    TRY(fit_clusters(job, rows, &m));
    TRY(keep(job, &m, &choice, prior));
    if (examples->share_sources) correct_variances(&choice, &prior->mixture);
    return PLANTED_OK;
}
