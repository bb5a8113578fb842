/* Samples from a single-index model. */
#include "base/pool.h"
#include "link/link.h"
#include "planted/index.h"
#include "sgd/inputs.h"
#include "sgd/schemas.h"

planted_options *planted_index_simulate_options_create(void) {
    return options_create(&index_simulate_schema);
}

enum { ROWS_PER_RNG = 256 };

typedef struct {
    uint64_t seed;
    Link link;
    Inputs inputs;
    float *spike;
    double label_noise, *truth;
    int64_t rows;
    float *data;
} Simulation;

static planted_status draw_rows(void *context, int64_t task, Worker *worker) {
    const Simulation *s = context;
    const int64_t dim = s->inputs.law.dim, first = task * ROWS_PER_RNG;
    InputRngs rngs = input_rngs(s->seed, (uint64_t)first);
    Rng noise = rng_open((RngKey){s->seed, PURPOSE_NOISE, (uint64_t)first});
    for (int64_t i = first; i < smaller(s->rows, first + ROWS_PER_RNG); i++) {
        float *row = s->data + i * (dim + 1);
        double index = 0;
        inputs_sample(&s->inputs, s->spike, -1, &rngs, row);
        for (int64_t j = 0; j < dim; j++)
            index += row[j] * s->truth[j];
        row[dim] = (float)(link_at(&s->link, index, NULL) + s->label_noise * rng_normal(&noise));
        if (!isfinite(row[dim]))
            return BAD_CALL(&worker->error,
                            "the link is undefined or overflows on some of the samples");
    }
    return worker_advance(worker, ROWS_PER_RNG);
}

static planted_status simulate(const Job *job) {
    const IndexSimulateOptions *options = index_simulate_options(job->options);
    const int64_t dim = options->dim, rows = options->samples;
    Simulation s = {job->seed, .label_noise = options->label_noise, .rows = rows};
    TRY(link_parse(options->link, dim, &s.link, job->error));
    TRY(inputs_open(job, (InputsRequest){LAW_REQUEST(options), false, 0}, NULL, &s.inputs));
    s.spike = NEW(job->scratch, float, dim);
    s.data =
        result_new_matrix(job->result, &index_simulate_keys.data, PLANTED_FLOAT32, rows, dim + 1);
    s.truth = result_new_vector(job->result, &index_simulate_keys.truth, dim);
    result_text(job->result, &index_simulate_keys.model, "index");
    TRY(job_memory(job));
    Rng direction = rng_open((RngKey){job->seed, PURPOSE_DIRECTION, 0});
    if (options->direction == DIRECTION_AXIS)
        s.truth[0] = 1;
    else
        rng_unit_vector(&direction, s.truth, dim);
    inputs_draw_spike(&s.inputs, s.truth, &direction, s.spike);
    return pool_run(
        job, &(Tasks){"drawing", divide_up(rows, ROWS_PER_RNG), (double)rows, draw_rows, &s});
}

planted_status planted_index_simulate(const planted_options *options, planted_result **result,
                                      planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &index_simulate_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? simulate(&job) : status);
}
