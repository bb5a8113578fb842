#include "base/job.h"
#include "base/matrix.h"
#include "index/learner.h"
#include "planted/sgd.h"

static const OptionSpec specs[] = {
    {TEXT_OPTION("link", "LINK", NULL, "The link (required): " LINK_NAMES)},
    {NUMBER_OPTION("step", POSITIVE, 1e30, NULL,
                   "A constant step (default: an eighth of the critical step, falling as 1/t)")},
    {SEED_OPTION},
};
static const OptionTable table = {"stream", specs, COUNT_OF(specs)};

/* Samples a dimension over which the step halves: long enough for a hard link's search. */
enum { PATIENCE = 1000 };

struct planted_stream {
    Arena arena;
    Learner learner;
};

planted_options *planted_stream_options_create(void) {
    return options_create(&table);
}

planted_status planted_stream_create(int64_t dim, const planted_options *options,
                                     planted_stream **stream, planted_error *error) {
    if (!options || !stream)
        return BAD_CALL(error, "the options or the pointer for the stream is NULL");
    *stream = NULL;
    if (dim < 1 || dim > INT32_MAX)
        return BAD_CALL(error, "the dimension must be from 1 to 2^31 - 1");
    TRY(options_check(options, &table, error));
    TRY(option_require(options, "link", error));
    planted_stream *made = handle_create(sizeof *made);
    if (!made) return NO_MEMORY(error);
    planted_status status = learner_begin(
        &made->learner, planted_options_get(options, "link"), dim, option_number(options, "step"),
        (uint64_t)option_integer(options, "seed"), &made->arena, error);
    if (status == PLANTED_OK)
        *stream = made;
    else
        planted_stream_free(made);
    return status;
}

planted_status planted_stream_feed(planted_stream *stream, const planted_matrix *inputs,
                                   const planted_matrix *labels, planted_error *error) {
    if (!stream) return BAD_CALL(error, "the stream is NULL");
    Learner *learner = &stream->learner;
    planted_matrix row;
    TRY(matrix_check_finite(inputs, "the inputs", error));
    TRY(matrix_as_row(labels, "the labels", &row, error));
    if (inputs->columns != learner->dim || inputs->rows != row.columns)
        return BAD_DATA(error,
                        "%" PRId64 " labels need %" PRId64 " x %" PRId64 " inputs, not %" PRId64
                        " x %" PRId64,
                        row.columns, row.columns, learner->dim, inputs->rows, inputs->columns);
    for (int64_t i = 0; i < inputs->rows; i++) {
        double age =
            learner->scales_step ? (double)learner->seen / (double)(PATIENCE * learner->dim) : 0;
        learner_take(learner, inputs, i, matrix_at(&row, 0, i), 1 / (1 + age));
    }
    learner_flush(learner);
    return PLANTED_OK;
}

static planted_status report(const Job *job, const planted_stream *stream) {
    if (!stream || stream->learner.seen == 0)
        return BAD_CALL(job->error, "the stream has had no samples");
    const Learner *learner = &stream->learner;
    double *direction = result_new_vector(job->result, "direction", learner->dim);
    TRY(job_memory(job));
    int best = 0;
    for (int start = 1; start < STREAM_LANES; start++)
        if (learner->starts.loss[start] < learner->starts.loss[best]) best = start;
    learner_direction(learner, best, direction);
    if (!isfinite(mean_of(direction, learner->dim)))
        return BAD_DATA(job->error, "the inputs overflow float32; rescale them");
    result_number(job->result, "loss", learner->starts.loss[best]);
    result_number(job->result, "samples", (double)learner->seen);
    return PLANTED_OK;
}

planted_status planted_stream_result(const planted_stream *stream, planted_result **result,
                                     planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &table, NULL, result, error);
    return job_end(&job, status == PLANTED_OK ? report(&job, stream) : status);
}

void planted_stream_free(planted_stream *stream) {
    handle_free(stream);
}
