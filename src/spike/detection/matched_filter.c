/* The statistic is log sum_j exp(z_j^2/2) over the positive parts of the templates' scores z_j: a
 * likelihood ratio averaged over the prior. It depends on the data only through P'MP, where P spans
 * the templates. That small matrix has a known law under noise, so a Monte Carlo test is cheap
 * whatever the size of the data. */
#include "spike/detection/matched_filter.h"

#include "linalg/vectors.h"
#include "random/rng.h"
#include "special/tails.h"
#include "spike/detection/resample.h"
#include "spike/solvers/scan.h"

enum { SIMULATION_BATCH = 111 };
_Static_assert(REPLICATES % SIMULATION_BATCH == 0, "the batches must make up the replicates");

/* If noise reaches the statistic with a chance below this, the replicates would give the least
 * p-value in 999 runs of 1000, and are not drawn. */
static const double foregone_chance = 1e-6;

/* The statistic is at most log(count) + z^2/2 for the highest score z, and each score is a
 * standardised chi-squared, or a normal. The union bound does the rest. */
static bool is_foregone(Regime regime, const Templates *templates, double statistic) {
    const double count = (double)templates->count, z = sqrt(2 * fmax(0, statistic - log(count))),
                 tail = regime.model == MODEL_WIGNER
                            ? normal_tail(z)
                            : chi_squared_tail(regime.freedom + z * sqrt(2 * regime.freedom),
                                               regime.freedom);
    return count * tail < foregone_chance;
}

static double statistic_of(Regime regime, double energy) {
    return square(fmax(0, energy) / null_spread(regime)) / 2;
}

/* A lower bound on the statistic, from the one template that is nearest to PCA's vector. That costs
 * at most one product, where the scan costs one for each of the templates' directions. */
static planted_status probe_nearest(const Problem *problem, double *statistic) {
    Observation *o = problem->observation;
    const Templates *t = &problem->scan->templates;
    const int64_t n = o->length;
    const Rows directions = {t->directions, t->rank, n, n};
    float *nearest = NEW(problem->job->scratch, float, 2 * n), *image = nearest + n,
          top[TEMPLATE_RANK_MAX], cosines[TEMPLATES_MAX];
    int64_t best = 0;
    TRY(job_memory(problem->job));
    kernels()->dot_rows(&directions, NULL, o->top.vectors, top);
    kernels()->dot_rows(&(Rows){t->coordinates, t->count, t->rank, t->rank}, NULL, top, cosines);
    for (int64_t j = 1; j < t->count; j++)
        if (fabsf(cosines[j]) > fabsf(cosines[best])) best = j;
    kernels()->add_rows(&directions, NULL, t->coordinates + best * t->rank, nearest);
    *statistic = statistic_of(regime_of(o), least_energy_along(o, nearest));
    if (is_foregone(regime_of(o), t, *statistic)) return PLANTED_OK;
    TRY(observation_apply(o, nearest, 1, image));
    *statistic = statistic_of(regime_of(o), dot_f32(nearest, image, n));
    return PLANTED_OK;
}

/* P'MP for pure noise, in units of the null spread. Wishart's comes from Bartlett's factor. */
static void simulate_noise(Regime regime, int64_t rank, LaneRngs *normals, Rng *rng,
                           float *packed) {
    float factor[TEMPLATE_RANK_MAX * TEMPLATE_RANK_MAX],
        matrix[TEMPLATE_RANK_MAX * TEMPLATE_RANK_MAX];
    kernels()->draw(normals, DRAW_NORMAL, factor, rank * rank);
    if (regime.model == MODEL_WIGNER) {
        for (int64_t a = 0; a < rank; a++)
            factor[a * rank + a] *= (float)M_SQRT2;
        pack_upper(factor, rank, M_SQRT1_2, 0, packed);
        return;
    }
    const int64_t rows = smaller(rank, (int64_t)regime.freedom);
    for (int64_t a = 0; a < rows; a++) {
        ZERO(factor + a * rank, a);
        factor[a * rank + a] = (float)sqrt(rng_chi_squared(rng, regime.freedom - (double)a));
    }
    multiply((Product){rank, rank, rows, transposed(factor, rank), by_rows(factor, rank),
                       .out = matrix, .out_stride = rank},
             1);
    pack_upper(matrix, rank, 1 / sqrt(2 * regime.freedom), regime.freedom, packed);
}

static planted_status simulate_p_value(const Problem *problem, double observed, double *p_value) {
    const Job *job = problem->job;
    const TemplateScan *scan = problem->scan;
    const int64_t pairs = scan->templates.rank * (scan->templates.rank + 1) / 2;
    float *packed = NEW(job->scratch, float, SIMULATION_BATCH *pairs),
          *z = NEW(job->scratch, float, SIMULATION_BATCH * scan->templates.count);
    TRY(job_memory(job));
    LaneRngs normals = lanes_open((RngKey){job->seed, PURPOSE_NULL, 0});
    Rng rng = rng_open((RngKey){job->seed, PURPOSE_NULL, 0});
    int as_large = 1;
    for (int done = 0; done < REPLICATES; done += SIMULATION_BATCH) {
        for (int i = 0; i < SIMULATION_BATCH; i++)
            simulate_noise(regime_of(problem->observation), scan->templates.rank, &normals, &rng,
                           packed + i * pairs);
        score_templates(scan, packed, SIMULATION_BATCH, z, job->threads);
        for (int i = 0; i < SIMULATION_BATCH; i++)
            as_large +=
                any_is_high(z + i * scan->templates.count, scan->templates.count) >= observed;
    }
    *p_value = as_large / (REPLICATES + 1.0);
    return PLANTED_OK;
}

planted_status matched_filter_p_value(const Problem *problem, double *p_value) {
    const Regime regime = regime_of(problem->observation);
    const Templates *templates = &problem->scan->templates;
    float z[TEMPLATES_MAX];
    double statistic = 0;
    *p_value = 1 / (REPLICATES + 1.0);
    TRY(need_templates(problem));
    if (top_is_spike(problem->observation, 0)) TRY(probe_nearest(problem, &statistic));
    if (is_foregone(regime, templates, statistic)) return PLANTED_OK;
    TRY(scan_templates(problem));
    statistic = any_is_high(COPY(z, problem->scan->scores, templates->count), templates->count);
    return is_foregone(regime, templates, statistic)
               ? PLANTED_OK
               : simulate_p_value(problem, statistic, p_value);
}
