/* Data from the two spiked models. Each row has its own stream. */
#include "base/crew.h"
#include "base/matrix.h"
#include "linalg/vectors.h"
#include "planted/spike.h"
#include "prior/sample.h"
#include "spike/simulation/noise.h"
#include "spike/theory/spiked_matrix.h"

#define WISHART_ONLY .needs = "model", .among = "wishart"

static const OptionSpec specs[] = {
    {CHOICE_OPTION("model", "wishart|wigner", "wishart",
                   "wishart: rows are samples; wigner: one symmetric matrix")},
    {INTEGER_OPTION("samples", 1, 1e12, "200", "Rows to draw"), WISHART_ONLY},
    {NUMBER_OPTION("noise", 0, 1e30, "1", "The noise level sigma or nu")},
    {NUMBER_OPTION("amplitude", 0, 1e15, NULL,
                   "The spike's norm (default: a given spike's own, or else 1)")},
    {CHOICE_OPTION("strength", "varying|steady", "varying",
                   "Each sample holds the spike times a standard normal, or times 1"),
     WISHART_ONLY},
    {TEXT_OPTION("noise-law", "LAW", "gaussian",
                 "gaussian, student:DOF, counts:RATE or binary:RATE; each is centred, and scaled "
                 "to the noise level")},
    {NUMBER_OPTION(
         "correlation", -0.9999, 0.9999, "0",
         "The noise's correlation between neighbours in a sample, along both axes of an image"),
     WISHART_ONLY},
    {TEXT_OPTION("shape", "HxW", NULL, "The shape of a sample (default: the spike's own)")},
    {NUMBER_OPTION("row-spread", 0, 3, "0", "Standard deviation of the log of a row's noise level"),
     WISHART_ONLY},
    {NUMBER_OPTION("column-spread", 0, 3, "0",
                   "Standard deviation of the log of a column's noise level"),
     WISHART_ONLY},
    {NUMBER_OPTION("missing-share", 0, 1, "0", "The share of cells that are NaN"), WISHART_ONLY},
    {INTEGER_OPTION("gap-length", 1, 1e12, "1", "Missing cells come in runs of this length"),
     WISHART_ONLY},
    {INTEGER_OPTION("background-rows", 0, 1e12, NULL,
                    "Also draw this many rows of the same noise without the spike"),
     WISHART_ONLY},
    {SEED_OPTION},
    {THREADS_OPTION},
};
static const OptionTable table = {"simulate spike", specs, COUNT_OF(specs)};

planted_options *planted_spike_simulate_options_create(void) {
    return options_create(&table);
}

enum { ROWS_PER_TASK = 16 };

/* The background's streams lie beyond those of any sample, so it does not depend on their count. */
static const uint64_t first_background_stream = UINT64_C(1) << 62;

typedef struct {
    SimulatedNoise noise;
    bool wigner, steady;
    double level;
    int64_t rows, background_rows, length;
    const float *spike;
    float *data, *background;
} Simulation;

static void draw_sample(const Simulation *s, uint64_t number, double loading, float *row) {
    simulated_noise_draw_row(&s->noise, number, row);
    mix_f32(row, s->level, row, loading, s->spike, s->length);
    simulated_noise_cut_gaps(&s->noise, number, row);
}

static void draw_wishart_row(const Simulation *s, int64_t i) {
    Stream loading = stream_open((StreamKey){s->noise.seed, PURPOSE_INPUTS, (uint64_t)i});
    draw_sample(s, (uint64_t)i, s->steady ? 1 : stream_normal(&loading), s->data + i * s->length);
}

static void draw_background_row(const Simulation *s, int64_t i) {
    draw_sample(s, first_background_stream + (uint64_t)i, 0, s->background + i * s->length);
}

static void draw_wigner_row(const Simulation *s, int64_t i) {
    float *row = s->data + i * s->length;
    simulated_noise_draw_cells(&s->noise, (uint64_t)i, row, i + 1);
    row[i] *= (float)M_SQRT2;
    mix_f32(row, s->level / sqrt((double)s->length), row, s->spike[i], s->spike, i + 1);
    for (int64_t j = 0; j < i; j++)
        s->data[j * s->length + i] = row[j];
}

static planted_status draw_rows(void *context, int64_t task, Hand *hand) {
    const Simulation *s = context;
    const int64_t end = smaller(s->rows + s->background_rows, (task + 1) * ROWS_PER_TASK);
    for (int64_t i = task * ROWS_PER_TASK; i < end; i++) {
        if (i < s->rows)
            (s->wigner ? draw_wigner_row : draw_wishart_row)(s, i);
        else
            draw_background_row(s, i - s->rows);
    }
    return hand_advance(hand, ROWS_PER_TASK);
}

static planted_status simulate(const Job *job, const planted_prior *prior,
                               const planted_matrix *given) {
    if (!prior == !given) return BAD_CALL(job->error, "give either a prior or a spike");
    planted_matrix row = {0};
    if (given) TRY(matrix_as_row(given, "the spike", &row, job->error));
    const bool wigner = option_choice(job->options, "model") == MODEL_WIGNER;
    const int64_t n = prior ? prior->length : row.columns,
                  rows = wigner ? n : option_integer(job->options, "samples"),
                  background_rows = option_integer(job->options, "background-rows");
    SimulatedNoise noise;
    TRY(simulated_noise_read(job->options, prior ? prior->shape : (Shape){1, {n}}, &noise,
                             job->error));
    TRY(simulated_noise_draw_levels(&noise, job->scratch, job->error));
    float *spike = NEW(job->scratch, float, n),
          *data = result_new_matrix(job->result, "data", PLANTED_FLOAT32, rows, n);
    double *truth = result_new_vector(job->result, "truth", n);
    float *background = background_rows ? result_new_matrix(job->result, "background",
                                                            PLANTED_FLOAT32, background_rows, n)
                                        : NULL;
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
    Simulation simulation = {.noise = noise,
                             .wigner = wigner,
                             .steady = option_is(job->options, "strength", "steady"),
                             .level = option_number(job->options, "noise"),
                             .rows = rows,
                             .background_rows = background_rows,
                             .length = n,
                             .spike = spike,
                             .data = data,
                             .background = background};
    const int64_t all_rows = rows + background_rows;
    TRY(crew_run(job, &(Tasks){"drawing", divide_up(all_rows, ROWS_PER_TASK), (double)all_rows,
                               draw_rows, &simulation}));
    result_text(job->result, "model", planted_options_get(job->options, "model"));
    double extents[AXES_MAX];
    for (int axis = 0; axis < noise.shape.axes; axis++)
        extents[axis] = (double)noise.shape.extent[axis];
    result_vector(job->result, "shape", extents, noise.shape.axes);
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
