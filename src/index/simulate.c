/* Samples from a single-index model. */
#include "base/job.h"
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

static planted_status simulate(const Job *job) {
    const planted_options *options = job->options;
    TRY(option_require(options, "link", job->error));
    TRY(option_require(options, "dim", job->error));
    const int64_t dim = option_integer(options, "dim"), rows = option_integer(options, "samples");
    const double label_noise = option_number(options, "label-noise");
    Link link;
    Law law;
    TRY(link_parse(planted_options_get(options, "link"), dim, &link, job->error));
    TRY(law_parse(planted_options_get(options, "inputs"), dim, &law, job->error));
    float *data = result_new_matrix(job->result, "data", PLANTED_FLOAT32, rows, dim + 1);
    double *truth = result_new_vector(job->result, "truth", dim);
    TRY(job_memory(job));
    Stream direction = stream_open((StreamKey){job->seed, PURPOSE_DIRECTION, 0});
    if (option_is(options, "direction", "axis"))
        truth[0] = 1;
    else
        stream_unit_vector(&direction, truth, dim);

    bool defined = true;
#pragma omp parallel for num_threads(job->threads) reduction(&& : defined)
    for (int64_t first = 0; first < rows; first += ROWS_PER_STREAM) {
        LaneStreams entries = lanes_open((StreamKey){job->seed, PURPOSE_INPUTS, (uint64_t)first});
        Stream radii = stream_open((StreamKey){job->seed, PURPOSE_RADII, (uint64_t)first});
        Stream noise = stream_open((StreamKey){job->seed, PURPOSE_NOISE, (uint64_t)first});
        for (int64_t i = first; i < smaller(rows, first + ROWS_PER_STREAM); i++) {
            float *row = data + i * (dim + 1);
            double index = 0;
            law_sample(&law, &entries, &radii, row);
            for (int64_t j = 0; j < dim; j++)
                index += row[j] * truth[j];
            row[dim] = (float)(link_at(&link, index, NULL) + label_noise * stream_normal(&noise));
            defined = defined && isfinite(row[dim]);
        }
    }
    result_text(job->result, "model", "index");
    return defined
               ? PLANTED_OK
               : BAD_CALL(job->error, "the link is undefined or overflows on some of the samples");
}

planted_status planted_index_simulate(const planted_options *options, planted_result **result,
                                      planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &table, options, result, error);
    return job_end(&job, status == PLANTED_OK ? simulate(&job) : status);
}
