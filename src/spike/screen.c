/* The test of whether the data favour the prior's signals more than noise would.
 *
 * The statistic is log sum_j exp(z_j^2/2), over bank signals g_j, where z_j is the positive part of
 * g_j'M g_j in units of its null spread. Each g_j is first projected on the bank's leading
 * directions P. The statistic then depends on the data only through P'MP, whose law under noise is
 * known exactly and is cheap to simulate, whatever the size of the data. */
#include "linalg/subspace.h"
#include "linalg/vectors.h"
#include "spike/solvers.h"

enum { SCREENED = 512, DIRECTIONS = 32, SIMULATIONS = 999, SIMULATION_BATCH = 111 };

planted_status need_bank(const Problem *problem, int64_t wanted) {
    return problem->bank->units ? PLANTED_OK
                                : bank_draw(problem->job, problem->prior,
                                            problem->observation->weights, wanted, problem->bank);
}

/* Column j gets the products c_a c_b, a <= b, of signal j's unit coordinates, so that a packed
 * symmetric matrix times it is the quadratic form. */
static void tabulate_forms(float *coordinates, const Screen *screen, float *forms) {
    const int64_t rank = screen->rank;
    for (int64_t j = 0; j < screen->count; j++) {
        float *c = coordinates + j * rank, *form = forms + j;
        normalise_f32(c, rank);
        for (int64_t a = 0; a < rank; a++)
            for (int64_t b = a; b < rank; b++, form += screen->count)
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
    const int64_t pairs = screen->rank * (screen->rank + 1) / 2;
    multiply((Product){count, screen->count, pairs, by_rows(packed, pairs), .packed = screen->forms,
                       .out = z, .out_stride = screen->count},
             threads);
}

/* Overwrites z. */
static double statistic(float *z, int64_t count) {
    float largest = 0, sum = 0;
    kernels()->activate((Function){.kind = FUNCTION_RELU}, z, z, count);
    for (int64_t j = 0; j < count; j++)
        largest = z[j] > largest ? z[j] : largest;
    for (int64_t j = 0; j < count; j++)
        z[j] = (z[j] - largest) * (z[j] + largest) / 2;
    kernels()->activate((Function){.kind = FUNCTION_EXP}, z, z, count);
#pragma omp simd reduction(+ : sum)
    for (int64_t j = 0; j < count; j++)
        sum += z[j];
    return square(largest) / 2 + logf(sum);
}

planted_status screen_bank(const Problem *problem) {
    const Job *job = problem->job;
    Screen *screen = problem->screen;
    if (screen->forms) return PLANTED_OK;
    TRY(need_bank(problem, SCREENED));
    const Rows bank = bank_rows(problem->bank, SCREENED);
    const int64_t n = bank.width;
    float *directions = NEW(job->scratch, float, DIRECTIONS *n),
          *images = NEW(job->scratch, float, DIRECTIONS *n);
    float *coordinates = NEW(job->scratch, float, bank.count *DIRECTIONS),
          *forms = NEW(job->scratch, float, DIRECTIONS *DIRECTIONS *bank.count);
    double energies[DIRECTIONS];
    TRY(job_memory(job));
    TRY(principal_directions(bank, DIRECTIONS, directions, energies, job->scratch, job->error));
    int64_t rank = 1;
    while (rank < DIRECTIONS && energies[rank] > 1e-5 * energies[0])
        rank++;
    *screen = (Screen){.count = bank.count, .rank = rank};
    multiply((Product){bank.count, rank, n, by_rows(bank.data, n), transposed(directions, n),
                       .out = coordinates, .out_stride = rank},
             job->threads);
    tabulate_forms(coordinates, screen, forms);
    screen->forms =
        pack_matrix(job->scratch, by_rows(forms, bank.count), rank * (rank + 1) / 2, bank.count);
    TRY(job_memory(job));

    float reduced[DIRECTIONS * DIRECTIONS], packed[DIRECTIONS * DIRECTIONS], z[SCREENED];
    TRY(observation_apply(problem->observation, directions, rank, images));
    multiply((Product){rank, rank, n, by_rows(images, n), transposed(directions, n), .out = reduced,
                       .out_stride = rank},
             1);
    const double spread = null_spread(setting_of(problem->observation));
    pack_upper(reduced, rank, 1 / spread, 0, packed);
    evaluate_forms(screen, packed, 1, z, 1);
    for (int64_t j = 0; j < bank.count; j++)
        if (z[j] > z[screen->strongest]) screen->strongest = j;
    screen->strength = z[screen->strongest] * spread;
    screen->statistic = statistic(z, bank.count);
    return PLANTED_OK;
}

/* P'MP for pure noise, in units of the null spread. Wishart's comes from Bartlett's factor. */
static void simulate_noise(Setting setting, int64_t rank, LaneStreams *normals, Stream *stream,
                           float *packed) {
    float factor[DIRECTIONS * DIRECTIONS], matrix[DIRECTIONS * DIRECTIONS];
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
        factor[a * rank + a] = (float)sqrt(stream_chi_squared(stream, setting.freedom - (double)a));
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
    const int64_t pairs = screen->rank * (screen->rank + 1) / 2;
    float *packed = NEW(job->scratch, float, SIMULATION_BATCH *pairs),
          *z = NEW(job->scratch, float, SIMULATION_BATCH * screen->count);
    TRY(job_memory(job));
    LaneStreams normals = lanes_open((StreamKey){job->seed, PURPOSE_NULL, 0});
    Stream stream = stream_open((StreamKey){job->seed, PURPOSE_NULL, 0});
    int as_large = 1;
    for (int done = 0; done < SIMULATIONS; done += SIMULATION_BATCH) {
        for (int i = 0; i < SIMULATION_BATCH; i++)
            simulate_noise(setting_of(problem->observation), screen->rank, &normals, &stream,
                           packed + i * pairs);
        evaluate_forms(screen, packed, SIMULATION_BATCH, z, job->threads);
        for (int i = 0; i < SIMULATION_BATCH; i++)
            as_large += statistic(z + i * screen->count, screen->count) >= screen->statistic;
    }
    *p_value = as_large / (SIMULATIONS + 1.0);
    return PLANTED_OK;
}
