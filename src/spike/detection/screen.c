/* The test of whether the data favour the prior's signals more than noise would.
 *
 * The statistic is log sum_j exp(z_j^2/2), over bank signals g_j, where z_j is the positive part of
 * g_j'M g_j in units of its null spread. Each g_j is first projected on the bank's leading
 * directions P. The statistic then depends on the data only through P'MP, whose law under noise is
 * known exactly and is cheap to simulate, whatever the size of the data. */
#include "linalg/vectors.h"
#include "spike/detection/resample.h"
#include "spike/solvers/solvers.h"

enum { SIMULATION_BATCH = REPLICATES / 9 };

planted_status need_bank(const Problem *problem, int64_t wanted) {
    return problem->bank->units
               ? PLANTED_OK
               : bank_draw(problem->job, problem->prior, signal_whitener(problem->observation),
                           wanted, problem->bank);
}

/* Column j gets the products c_a c_b, a <= b, of signal j's unit coordinates, so that a packed
 * symmetric matrix times it is the quadratic form. */
static void tabulate_forms(const Probes *probes, float *forms) {
    const int64_t rank = probes->rank;
    for (int64_t j = 0; j < probes->count; j++) {
        const float *c = probes->coordinates + j * rank;
        float *form = forms + j;
        for (int64_t a = 0; a < rank; a++)
            for (int64_t b = a; b < rank; b++, form += probes->count)
                *form = (a == b ? 1.0f : 2.0f) * c[a] * c[b];
    }
}

static void pack_upper(const float *matrix, int64_t rank, double factor, double shift,
                       float *packed) {
    for (int64_t a = 0; a < rank; a++)
        for (int64_t b = a; b < rank; b++)
            *packed++ = (float)(factor * (matrix[a * rank + b] - (a == b ? shift : 0)));
}

static void evaluate_forms(const Screen *screen, const float *packed, int64_t count, float *z,
                           int threads) {
    const int64_t pairs = screen->probes.rank * (screen->probes.rank + 1) / 2;
    multiply((Product){count, screen->probes.count, pairs, by_rows(packed, pairs),
                       .packed = screen->forms, .out = z, .out_stride = screen->probes.count},
             threads);
}

planted_status screen_bank(const Problem *problem) {
    const Job *job = problem->job;
    Screen *screen = problem->screen;
    if (screen->forms) return PLANTED_OK;
    TRY(need_bank(problem, PROBED_SIGNALS));
    TRY(probes_from_bank(job, problem->bank, &screen->probes));
    const int64_t n = problem->bank->length, rank = screen->probes.rank,
                  count = screen->probes.count;
    const float *directions = screen->probes.directions;
    float *images = NEW(job->scratch, float, rank *n),
          *forms = NEW(job->scratch, float, rank *rank *count);
    TRY(job_memory(job));
    tabulate_forms(&screen->probes, forms);
    screen->forms = pack_matrix(job->scratch, by_rows(forms, count), rank * (rank + 1) / 2, count);
    TRY(job_memory(job));

    float reduced[PROBE_RANK_MAX * PROBE_RANK_MAX], packed[PROBE_RANK_MAX * PROBE_RANK_MAX],
        z[PROBED_SIGNALS];
    TRY(observation_apply(problem->observation, directions, rank, images));
    multiply((Product){rank, rank, n, by_rows(images, n), transposed(directions, n), .out = reduced,
                       .out_stride = rank},
             1);
    const double spread = null_spread(setting_of(problem->observation));
    pack_upper(reduced, rank, 1 / spread, 0, packed);
    evaluate_forms(screen, packed, 1, z, 1);
    for (int64_t j = 0; j < count; j++)
        if (z[j] > z[screen->strongest]) screen->strongest = j;
    screen->strength = z[screen->strongest] * spread;
    screen->statistic = any_is_high(z, count);
    return PLANTED_OK;
}

/* P'MP for pure noise, in units of the null spread. Wishart's comes from Bartlett's factor. */
static void simulate_noise(Setting setting, int64_t rank, LaneRngs *normals, Rng *rng,
                           float *packed) {
    float factor[PROBE_RANK_MAX * PROBE_RANK_MAX], matrix[PROBE_RANK_MAX * PROBE_RANK_MAX];
    kernels()->draw(normals, DRAW_NORMAL, factor, rank * rank);
    if (setting.model == MODEL_WIGNER) {
        for (int64_t a = 0; a < rank; a++)
            factor[a * rank + a] *= (float)M_SQRT2;
        pack_upper(factor, rank, M_SQRT1_2, 0, packed);
        return;
    }
    const int64_t rows = smaller(rank, (int64_t)setting.freedom);
    for (int64_t a = 0; a < rows; a++) {
        ZERO(factor + a * rank, a);
        factor[a * rank + a] = (float)sqrt(rng_chi_squared(rng, setting.freedom - (double)a));
    }
    multiply((Product){rank, rank, rows, transposed(factor, rank), by_rows(factor, rank),
                       .out = matrix, .out_stride = rank},
             1);
    pack_upper(matrix, rank, 1 / sqrt(2 * setting.freedom), setting.freedom, packed);
}

planted_status screen_p_value(const Problem *problem, double *p_value) {
    const Job *job = problem->job;
    TRY(screen_bank(problem));
    const Screen *screen = problem->screen;
    const int64_t pairs = screen->probes.rank * (screen->probes.rank + 1) / 2;
    float *packed = NEW(job->scratch, float, SIMULATION_BATCH *pairs),
          *z = NEW(job->scratch, float, SIMULATION_BATCH * screen->probes.count);
    TRY(job_memory(job));
    LaneRngs normals = lanes_open((RngKey){job->seed, PURPOSE_NULL, 0});
    Rng rng = rng_open((RngKey){job->seed, PURPOSE_NULL, 0});
    int as_large = 1;
    for (int done = 0; done < REPLICATES; done += SIMULATION_BATCH) {
        for (int i = 0; i < SIMULATION_BATCH; i++)
            simulate_noise(setting_of(problem->observation), screen->probes.rank, &normals, &rng,
                           packed + i * pairs);
        evaluate_forms(screen, packed, SIMULATION_BATCH, z, job->threads);
        for (int i = 0; i < SIMULATION_BATCH; i++)
            as_large += any_is_high(z + i * screen->probes.count, screen->probes.count) >=
                        screen->statistic;
    }
    *p_value = as_large / (REPLICATES + 1.0);
    return PLANTED_OK;
}
