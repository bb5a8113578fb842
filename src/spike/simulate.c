/* Data from the two spiked models. Each row has its own stream. */
#include "base/crew.h"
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

enum { ROWS_PER_TASK = 16 };

typedef struct {
    uint64_t seed;
    bool wigner;
    double noise;
    int64_t rows, length;
    const float *spike;
    float *data;
} Simulation;

static void draw_wishart_row(const Simulation *s, int64_t i) {
    float *row = s->data + i * s->length;
    Stream loading = stream_open((StreamKey){s->seed, PURPOSE_INPUTS, (uint64_t)i});
    draw_normals((StreamKey){s->seed, PURPOSE_NOISE, (uint64_t)i}, row, s->length);
    mix_f32(row, s->noise, row, stream_normal(&loading), s->spike, s->length);
}

static void draw_wigner_row(const Simulation *s, int64_t i) {
    float *row = s->data + i * s->length;
    draw_normals((StreamKey){s->seed, PURPOSE_NOISE, (uint64_t)i}, row, i + 1);
    row[i] *= (float)M_SQRT2;
    mix_f32(row, s->noise / sqrt((double)s->length), row, s->spike[i], s->spike, i + 1);
    for (int64_t j = 0; j < i; j++)
        s->data[j * s->length + i] = row[j];
}

static planted_status draw_rows(void *context, int64_t task, Hand *hand) {
    const Simulation *s = context;
    for (int64_t i = task * ROWS_PER_TASK; i < smaller(s->rows, (task + 1) * ROWS_PER_TASK); i++)
        (s->wigner ? draw_wigner_row : draw_wishart_row)(s, i);
    return hand_advance(hand, ROWS_PER_TASK);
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
    Simulation simulation = {job->seed, wigner, option_number(job->options, "noise"), rows, n,
                             spike,     data};
    TRY(crew_run(job, &(Tasks){"drawing", divide_up(rows, ROWS_PER_TASK), (double)rows, draw_rows,
                               &simulation}));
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
