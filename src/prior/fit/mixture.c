/* A mixture of probabilistic PCAs. Cross-validation chooses the number of clusters and the rank. It
 * also corrects the variance outside the factors, which the training rows underestimate. */
#include "prior/fit/clusters.h"
#include "prior/fit/fit.h"
#include "prior/fit/validation.h"
#include "prior/schemas.h"

/* The largest sizes that are tried. They bound the time of a fit and of each later recovery, and
 * held-out examples choose within them. */
enum {
    DEFAULT_RANK_MAX = 48,
    DEFAULT_CLUSTERS_MAX = 64,
    ROWS_PER_CLUSTER = 16,       /* at least */
    DEFAULT_FLOATS_MAX = 1 << 24 /* the factors fill at most 64 MiB */
};

/* Fits mixtures of the sizes in `sizes` to every fold, and chooses their rank. */
static planted_status cross_validate(const Job *job, const Examples *examples, Mixture sizes,
                                     Validation *chosen) {
    Validation *ranks = NEW(job->scratch, Validation, RANKS_TRIED_MAX);
    for (int fold = 0; fold < examples->folds; fold++) {
        const ArenaBlock *mark = job->scratch->newest;
        Mixture m = sizes;
        Split split;
        TRY(split_examples(job, examples, fold, PLENTY, &split));
        TRY(fit_clusters(job, split.training, &m));
        TRY(validate_ranks(job, &m, split.held_out, ranks));
        arena_rewind(job->scratch, mark);
    }
    *chosen = best_rank(ranks);
    chosen->clusters = sizes.clusters;
    return PLANTED_OK;
}

/* Doubles the clusters, up to those in `most`, until the held-out score has fallen twice. */
static planted_status choose_clusters(const Job *job, const Examples *examples, Mixture most,
                                      Validation *chosen) {
    Mixture m = most;
    m.clusters = 1;
    for (int falls = 0; m.clusters <= most.clusters && falls < 2; m.clusters *= 2) {
        Validation validation;
        TRY(cross_validate(job, examples, m, &validation));
        falls = m.clusters == 1 || validation.score > chosen->score ? 0 : falls + 1;
        if (falls == 0) *chosen = validation;
    }
    return PLANTED_OK;
}

/* Isotonic regression, by pooling adjacent violators. */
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
static void correct_variances(Validation *validation, Mixture *m) {
    make_decreasing(validation->held_out_variance, validation->rank);
    for (int64_t l = 0; l < validation->rank && validation->fitted_variance[l] > 0; l++)
        for (int64_t j = 0; j < m->clusters; j++) {
            float *variance = m->variances + j * m->rank + l;
            /* No variance of unit rows passes 1. */
            *variance = (float)clamp(*variance * validation->held_out_variance[l] /
                                         validation->fitted_variance[l],
                                     m->remainders[j], 1);
        }
}

static planted_status keep(const Job *job, const Mixture *m, const Validation *validation,
                           planted_prior *prior) {
    const int64_t n = m->length, rank = validation->rank;
    Mixture *kept = &prior->mixture;
    *kept = (Mixture){.clusters = m->clusters, .rank = rank, .length = n};
    TRY(mixture_allocate(kept, &prior->arena, job->error));
    COPY(kept->weights, m->weights, m->clusters);
    COPY(kept->means, m->means, m->clusters * n);
    for (int64_t j = 0; j < m->clusters; j++) {
        kept->remainders[j] = (float)remainder_for(m, j, validation);
        COPY(kept->factors + j * rank * n, mixture_factors(m, j).data, rank * n);
        for (int64_t l = 0; l < rank; l++)
            kept->variances[j * rank + l] =
                fmaxf(m->variances[j * m->rank + l], kept->remainders[j]);
    }
    prior->kind = PRIOR_MIXTURE;
    prior->misfit = validation->misfit;
    return PLANTED_OK;
}

/* With plenty of independent examples, a refit on all of them would gain little. */
static planted_status fit_once(const Job *job, const Examples *examples, Mixture m,
                               planted_prior *prior) {
    Validation *ranks = NEW(job->scratch, Validation, RANKS_TRIED_MAX);
    Split split;
    TRY(split_examples(job, examples, 0, examples->count, &split));
    TRY(fit_clusters(job, split.training, &m));
    TRY(validate_ranks(job, &m, split.held_out, ranks));
    const Validation validation = best_rank(ranks);
    return keep(job, &m, &validation, prior);
}

planted_status fit_mixture(const Job *job, const Examples *examples, planted_prior *prior) {
    const PriorFitOptions *options = prior_fit_options(job->options);
    const int64_t n = examples->length, trained = fewest_training_rows(examples);
    const int64_t rank = GIVEN_OR(options, rank, smaller(DEFAULT_RANK_MAX, n / 2));
    if (rank >= n)
        return BAD_CALL(job->error, OPTION("rank") " must be below the examples' length, %" PRId64,
                        n);
    const int64_t most =
        larger(1, smaller(smaller(DEFAULT_CLUSTERS_MAX, trained / ROWS_PER_CLUSTER),
                          DEFAULT_FLOATS_MAX / (rank * n)));
    Mixture m = {.clusters = GIVEN_OR(options, clusters, most), .rank = rank, .length = n};
    if (m.clusters > trained / MEMBERS_MIN)
        return BAD_CALL(job->error, "these examples allow at most %" PRId64 " clusters",
                        trained / MEMBERS_MIN);
    if (examples->count >= PLENTY && !examples->share_sources)
        return fit_once(job, examples, m, prior);
    Validation validation = {0};
    Rows rows;
    TRY((options->given.clusters ? cross_validate : choose_clusters)(job, examples, m,
                                                                     &validation));
    m.clusters = validation.clusters;
    TRY(all_examples(job, examples, &rows));
    TRY(fit_clusters(job, rows, &m));
    TRY(keep(job, &m, &validation, prior));
    if (examples->share_sources) correct_variances(&validation, &prior->mixture);
    return PLANTED_OK;
}
