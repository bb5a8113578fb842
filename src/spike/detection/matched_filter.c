/* The statistic is log sum_j exp(z_j^2/2) over the positive parts of the templates' scores z_j: a
 * likelihood ratio averaged over the prior. It depends on the data only through P'MP, where P spans
 * the templates. That small matrix has a known law under noise, so a Monte Carlo test is cheap
 * whatever the size of the data. */
#include "spike/detection/matched_filter.h"

#include "linalg/vectors.h"
#include "random/rng.h"
#include "spike/detection/resample.h"
#include "spike/solvers/scan.h"

enum { SIMULATION_BATCH = 111 };
_Static_assert(REPLICATES % SIMULATION_BATCH == 0, "the batches must make up the replicates");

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

planted_status matched_filter_p_value(const Problem *problem, double *p_value) {
    const Job *job = problem->job;
    TRY(scan_templates(problem));
    const TemplateScan *scan = problem->scan;
    const int64_t pairs = scan->templates.rank * (scan->templates.rank + 1) / 2;
    float *packed = NEW(job->scratch, float, SIMULATION_BATCH *pairs),
          *z = NEW(job->scratch, float, SIMULATION_BATCH * scan->templates.count);
    TRY(job_memory(job));
    LaneRngs normals = lanes_open((RngKey){job->seed, PURPOSE_NULL, 0});
    Rng rng = rng_open((RngKey){job->seed, PURPOSE_NULL, 0});
    const double observed =
        any_is_high(COPY(z, scan->scores, scan->templates.count), scan->templates.count);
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
