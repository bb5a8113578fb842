/* Data from the two spiked models. Each row has its own stream. */
#include "base/matrix.h"
#include "linalg/vectors.h"
#include "prior/sample.h"
#include "spike/observation.h"

static const OptionSpec specs[] = {
    {CHOICE_OPTION("model", "wishart|wigner", "wishart",
                   "wishart: rows are samples; wigner: one symmetric matrix")},
    {INTEGER_OPTION("samples", 1, 1e12, "200", "Rows to draw"), .needs = "model",
     .among = "wishart"},
    {NUMBER_OPTION("noise", 0, 1e30, "1", "The noise level sigma or nu")},
    {NUMBER_OPTION("amplitude", 0, 1e15, NULL,
                   "The spike's norm (default: a given spike's own, or else 1)")},
    {SEED_OPTION},
    {THREADS_OPTION},
};
static const OptionTable table = {"simulate spike", specs, COUNT_OF(specs)};

planted_options *planted_spike_simulate_options_create(void) {
    return options_create(&table);
}

static void draw_wishart(const Job *job, const float *spike, int64_t n, int64_t rows, float *data) {
    const double noise = option_number(job->options, "noise");
#pragma omp parallel for num_threads(job->threads)
    for (int64_t i = 0; i < rows; i++) {
        Stream loading = stream_open((StreamKey){job->seed, PURPOSE_INPUTS, (uint64_t)i});
        draw_normals((StreamKey){job->seed, PURPOSE_NOISE, (uint64_t)i}, data + i * n, n);
        mix_f32(data + i * n, noise, data + i * n, stream_normal(&loading), spike, n);
    }
}

static void draw_wigner(const Job *job, const float *spike, int64_t n, float *data) {
    const double spread = option_number(job->options, "noise") / sqrt((double)n);
#pragma omp parallel for num_threads(job->threads) schedule(dynamic, 16)
    for (int64_t i = 0; i < n; i++) {
        float *row = data + i * n;
        draw_normals((StreamKey){job->seed, PURPOSE_NOISE, (uint64_t)i}, row, i + 1);
        row[i] *= (float)M_SQRT2;
        mix_f32(row, spread, row, spike[i], spike, i + 1);
        for (int64_t j = 0; j < i; j++)
            data[j * n + i] = row[j];
    }
}

static planted_status simulate(const Job *job, const planted_prior *prior,
                               const planted_matrix *given) {
    if (!prior == !given) return BAD_CALL(job->error, "give either a prior or a spike");
    planted_matrix row = {0};
    if (given) TRY(matrix_as_row(given, "the spike", &row, job->error));
    const bool wigner = option_choice(job->options, "model") == MODEL_WIGNER;
    const int64_t n = prior ? prior->length : row.columns,
                  rows = wigner ? n : option_integer(job->options, "samples");
    float *spike = NEW(job->scratch, float, n),
          *data = result_new_matrix(job->result, "data", PLANTED_FLOAT32, rows, n);
    double *truth = result_new_vector(job->result, "truth", n);
    TRY(job_memory(job));
    if (prior) TRY(prior_draw(job, prior, (StreamKey){job->seed, PURPOSE_DIRECTION, 0}, 1, spike));
    if (prior)
        widen(truth, spike, n);
    else
        matrix_read_row(&row, 0, truth);

    double norm = sqrt(dot(truth, truth, n)),
           amplitude = option_number_or(job->options, "amplitude", prior ? 1 : norm);
    if (!(norm > 0 && norm < 1e15))
        return BAD_DATA(job->error, "the spike is zero, or too large for float32");
    rescale(truth, amplitude / norm, n);
    narrow(spike, truth, n);
    if (wigner)
        draw_wigner(job, spike, n, data);
    else
        draw_wishart(job, spike, n, rows, data);
    result_text(job->result, "model", planted_options_get(job->options, "model"));
    result_number(job->result, "amplitude", amplitude);
    result_number(job->result, "noise", option_number(job->options, "noise"));
    return PLANTED_OK;
}

planted_status planted_spike_simulate(const planted_prior *prior, const planted_matrix *spike,
                                      const planted_options *options, planted_result **result,
                                      planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &table, options, result, error);
    return job_end(&job, status == PLANTED_OK ? simulate(&job, prior, spike) : status);
}
