/* Samples from a single-index model. */
#include "base/crew.h"
#include "link/link.h"
#include "planted/index.h"
#include "random/law.h"

static const OptionSpec specs[] = {
    {TEXT_OPTION("link", "LINK", NULL, "The link (required): " LINK_NAMES)},
    {TEXT_OPTION("inputs", "LAW", "gaussian", "The law of the inputs: " LAW_NAMES)},
    {INTEGER_OPTION("dim", 1, 1e9, NULL, "The number of input columns (required)")},
    {INTEGER_OPTION("samples", 1, 1e12, "2000", "Rows to draw")},
    {NUMBER_OPTION("label-noise", 0, 1e30, "0",
                   "Standard deviation of Gaussian noise on the labels")},
    {CHOICE_OPTION("direction", "random|axis", "random", "Where the true direction lies")},
    {SEED_OPTION},
    {THREADS_OPTION},
};
static const OptionTable table = {"simulate index", specs, COUNT_OF(specs)};

planted_options *planted_index_simulate_options_create(void) {
    return options_create(&table);
}

enum { ROWS_PER_STREAM = 256 };

typedef struct {
    uint64_t seed;
    Link link;
    Law law;
    double label_noise, *truth;
    int64_t rows;
    float *data;
} Simulation;

static planted_status draw_rows(void *context, int64_t task, Hand *hand) {
    const Simulation *s = context;
    const int64_t dim = s->law.dim, first = task * ROWS_PER_STREAM;
    LaneStreams entries = lanes_open((StreamKey){s->seed, PURPOSE_INPUTS, (uint64_t)first});
    Stream radii = stream_open((StreamKey){s->seed, PURPOSE_RADII, (uint64_t)first});
    Stream noise = stream_open((StreamKey){s->seed, PURPOSE_NOISE, (uint64_t)first});
    for (int64_t i = first; i < smaller(s->rows, first + ROWS_PER_STREAM); i++) {
        float *row = s->data + i * (dim + 1);
        double index = 0;
        law_sample(&s->law, &entries, &radii, row);
        for (int64_t j = 0; j < dim; j++)
            index += row[j] * s->truth[j];
        row[dim] = (float)(link_at(&s->link, index, NULL) + s->label_noise * stream_normal(&noise));
        if (!isfinite(row[dim]))
            return BAD_CALL(&hand->error,
                            "the link is undefined or overflows on some of the samples");
    }
    return hand_advance(hand, ROWS_PER_STREAM);
}

static planted_status simulate(const Job *job) {
    const planted_options *options = job->options;
    TRY(option_require(options, "link", job->error));
    TRY(option_require(options, "dim", job->error));
    const int64_t dim = option_integer(options, "dim"), rows = option_integer(options, "samples");
    Simulation s = {job->seed, .label_noise = option_number(options, "label-noise"), .rows = rows};
    TRY(link_parse(planted_options_get(options, "link"), dim, &s.link, job->error));
    TRY(law_parse(planted_options_get(options, "inputs"), dim, &s.law, job->error));
    s.data = result_new_matrix(job->result, "data", PLANTED_FLOAT32, rows, dim + 1);
    s.truth = result_new_vector(job->result, "truth", dim);
    result_text(job->result, "model", "index");
    TRY(job_memory(job));
    Stream direction = stream_open((StreamKey){job->seed, PURPOSE_DIRECTION, 0});
    if (option_is(options, "direction", "axis"))
        s.truth[0] = 1;
    else
        stream_unit_vector(&direction, s.truth, dim);
    return crew_run(
        job, &(Tasks){"drawing", divide_up(rows, ROWS_PER_STREAM), (double)rows, draw_rows, &s});
}

planted_status planted_index_simulate(const planted_options *options, planted_result **result,
                                      planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &table, options, result, error);
    return job_end(&job, status == PLANTED_OK ? simulate(&job) : status);
}
