/* Data from the two spiked models. Each row has its own RNG. */
#include "base/pool.h"
#include "linalg/vectors.h"
#include "planted/spike.h"
#include "random/rng.h"
#include "spike/schemas.h"
#include "spike/simulation/noise.h"
#include "spike/simulation/spikes.h"
#include "spike/theory/spiked_matrix.h"

planted_options *planted_spike_simulate_options_create(void) {
    return options_create(&spike_simulate_schema);
}

enum { ROWS_PER_TASK = 16 };

/* The background's RNGs lie beyond those of any sample, so it does not depend on their count. */
static const uint64_t first_background_rng = UINT64_C(1) << 62;

typedef struct {
    SimulatedNoise noise;
    bool wigner, steady;
    double level;
    int64_t rows, background_rows, length;
    PlantedSpikes spikes;
    float *data, *background;
} Simulation;

/* The first spike goes in as the noise is scaled to its level. */
static void add_spikes(const Simulation *s, double level, const double *loadings, float *row,
                       int64_t length) {
    for (int j = 0; j < s->spikes.count; j++)
        mix_f32(row, j ? 1 : level, row, loadings[j], s->spikes.rows + j * s->length, length);
}

static void draw_sample(const Simulation *s, uint64_t number, const double *loadings, float *row) {
    simulated_noise_draw_row(&s->noise, number, row);
    add_spikes(s, s->level, loadings, row, s->length);
    simulated_noise_cut_gaps(&s->noise, number, row);
}

static void draw_wishart_row(const Simulation *s, int64_t i) {
    Rng rng = rng_open((RngKey){s->noise.seed, PURPOSE_INPUTS, (uint64_t)i});
    double loadings[COMPONENTS_MAX];
    for (int j = 0; j < s->spikes.count; j++)
        loadings[j] = s->steady ? 1 : rng_normal(&rng);
    draw_sample(s, (uint64_t)i, loadings, s->data + i * s->length);
}

static void draw_background_row(const Simulation *s, int64_t i) {
    static const double none[COMPONENTS_MAX];
    draw_sample(s, first_background_rng + (uint64_t)i, none, s->background + i * s->length);
}

static void draw_wigner_row(const Simulation *s, int64_t i) {
    float *row = s->data + i * s->length;
    double loadings[COMPONENTS_MAX];
    for (int j = 0; j < s->spikes.count; j++)
        loadings[j] = s->spikes.rows[j * s->length + i];
    simulated_noise_draw_cells(&s->noise, (uint64_t)i, row, i + 1);
    row[i] *= (float)M_SQRT2;
    add_spikes(s, s->level / sqrt((double)s->length), loadings, row, i + 1);
    for (int64_t j = 0; j < i; j++)
        s->data[j * s->length + i] = row[j];
}

static planted_status draw_rows(void *context, int64_t task, Worker *worker) {
    const Simulation *s = context;
    const int64_t end = smaller(s->rows + s->background_rows, (task + 1) * ROWS_PER_TASK);
    for (int64_t i = task * ROWS_PER_TASK; i < end; i++) {
        if (i < s->rows)
            (s->wigner ? draw_wigner_row : draw_wishart_row)(s, i);
        else
            draw_background_row(s, i - s->rows);
    }
    return worker_advance(worker, ROWS_PER_TASK);
}

static planted_status simulate(const Job *job, const planted_prior *prior,
                               const planted_matrix *given) {
    const SpikeSimulateOptions *options = spike_simulate_options(job->options);
    PlantedSpikes spikes;
    TRY(plant_spikes(job, prior, given, &spikes));
    const bool wigner = options->model == MODEL_WIGNER;
    const int64_t n = spikes.length, rows = wigner ? n : options->samples,
                  background_rows = options->background_rows;
    SimulatedNoise noise;
    TRY(simulated_noise_read(options, prior ? prior->shape : (Shape){1, {n}}, &noise, job->error));
    TRY(simulated_noise_draw_levels(&noise, job->scratch, job->error));
    float *data =
        result_new_matrix(job->result, &spike_simulate_keys.data, PLANTED_FLOAT32, rows, n);
    float *background = background_rows
                            ? result_new_matrix(job->result, &spike_simulate_keys.background,
                                                PLANTED_FLOAT32, background_rows, n)
                            : NULL;
    TRY(job_memory(job));
    Simulation simulation = {.noise = noise,
                             .wigner = wigner,
                             .steady = options->strength == STRENGTH_STEADY,
                             .level = options->noise,
                             .rows = rows,
                             .background_rows = background_rows,
                             .length = n,
                             .spikes = spikes,
                             .data = data,
                             .background = background};
    const int64_t all_rows = rows + background_rows;
    TRY(pool_run(job, &(Tasks){"drawing", divide_up(all_rows, ROWS_PER_TASK), (double)all_rows,
                               draw_rows, &simulation}));
    result_text(job->result, &spike_simulate_keys.model,
                choice_name(CHOICES(SPIKE_MODELS), options->model));
    double extents[AXES_MAX];
    for (int axis = 0; axis < noise.shape.axes; axis++)
        extents[axis] = (double)noise.shape.extent[axis];
    result_vector(job->result, &spike_simulate_keys.shape, extents, noise.shape.axes);
    result_number(job->result, &spike_simulate_keys.noise, options->noise);
    return PLANTED_OK;
}

planted_status planted_spike_simulate(const planted_prior *prior, const planted_matrix *spike,
                                      const planted_options *options, planted_result **result,
                                      planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &spike_simulate_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? simulate(&job, prior, spike) : status);
}
