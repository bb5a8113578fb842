/* The public stream: spherical SGD on samples that arrive in batches. */
#include "base/job.h"
#include "base/matrix.h"
#include "planted/sgd.h"
#include "regression/model/model.h"
#include "regression/schemas.h"
#include "sgd/learner.h"

/* The default step falls as 1 / t, and has halved after this many samples for each dimension. It is
 * a budget: a fall that is too early stalls the search, and a late one leaves the direction noisy.
 */
enum { HALVING_SAMPLES_PER_DIM = 1000 };

/* Where things lie in the vector "state". */
enum {
    STATE_VERSION,
    STATE_SEEN,
    STATE_POWER,
    STATE_LOSSES,
    STATE_ITERATES = STATE_LOSSES + RNG_LANES
};
enum { FORMAT_VERSION = 1 };

struct planted_stream {
    Arena arena;
    const char *link;
    Learner learner;
};

planted_options *planted_stream_options_create(void) {
    return options_create(&stream_schema);
}

planted_status planted_stream_create(int64_t dim, const planted_options *options,
                                     planted_stream **stream, planted_error *error) {
    if (!options || !stream)
        return BAD_CALL(error, "the options or the pointer for the stream is NULL");
    *stream = NULL;
    if (dim < 1 || dim > INT32_MAX)
        return BAD_CALL(error, "the dimension must be from 1 to 2^31 - 1");
    TRY(options_spell_error(options, options_check(options, &stream_schema, error), error));
    const StreamOptions *given = stream_options(options);
    planted_stream *made = handle_create(sizeof *made);
    if (!made) return NO_MEMORY(error);
    made->link = arena_print(&made->arena, "%s", given->link);
    planted_status status = learner_begin(&made->learner, given->link, dim, given->step,
                                          (uint64_t)given->seed, &made->arena, error);
    if (status == PLANTED_OK)
        *stream = made;
    else
        planted_stream_free(made);
    return options_spell_error(options, status, error);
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
        double age = learner->scales_step
                         ? (double)learner->seen / (double)(HALVING_SAMPLES_PER_DIM * learner->dim)
                         : 0;
        learner_take(learner, inputs, i, matrix_at(&row, 0, i), 1 / (1 + age));
    }
    learner_flush(learner);
    return PLANTED_OK;
}

static planted_status find_best(const planted_stream *stream, Arena *arena, double **direction,
                                double *loss, planted_error *error) {
    if (!stream || stream->learner.seen == 0)
        return BAD_CALL(error, "the stream has had no samples");
    const Learner *learner = &stream->learner;
    *direction = NEW(arena, double, learner->dim);
    TRY(arena_check(arena, error));
    int best = 0;
    for (int start = 1; start < RNG_LANES; start++)
        if (learner->starts.loss[start] < learner->starts.loss[best]) best = start;
    learner_direction(learner, best, *direction);
    *loss = learner->starts.loss[best];
    return isfinite(mean_of(*direction, learner->dim))
               ? PLANTED_OK
               : BAD_DATA(error, "the inputs overflow float32; rescale them");
}

static planted_status report(const Job *job, const planted_stream *stream) {
    double *direction = NULL, loss = 0;
    TRY(find_best(stream, job->scratch, &direction, &loss, job->error));
    const Learner *learner = &stream->learner;
    result_vector(job->result, &stream_keys.direction, direction, learner->dim);
    result_number(job->result, &stream_keys.loss, loss);
    result_number(job->result, &stream_keys.samples, (double)learner->seen);
    double *state = result_new_vector(job->result, &stream_keys.state,
                                      STATE_ITERATES + RNG_LANES * learner->dim);
    TRY(job_memory(job));
    state[STATE_VERSION] = FORMAT_VERSION;
    state[STATE_SEEN] = (double)learner->seen;
    state[STATE_POWER] = learner->power;
    widen(state + STATE_LOSSES, learner->starts.loss, RNG_LANES);
    widen(state + STATE_ITERATES, learner->starts.iterates, RNG_LANES * learner->dim);
    return PLANTED_OK;
}

planted_status planted_stream_result(const planted_stream *stream, planted_result **result,
                                     planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &no_options, NULL, result, error);
    return job_end(&job, status == PLANTED_OK ? report(&job, stream) : status);
}

planted_status planted_stream_restore(planted_stream *stream, const planted_matrix *state,
                                      planted_error *error) {
    if (!stream) return BAD_CALL(error, "the stream is NULL");
    Learner *learner = &stream->learner;
    planted_matrix row;
    TRY(matrix_as_row(state, "the state", &row, error));
    if (matrix_at(&row, 0, STATE_VERSION) != FORMAT_VERSION ||
        row.columns != STATE_ITERATES + RNG_LANES * learner->dim ||
        !(matrix_at(&row, 0, STATE_SEEN) >= 1 && matrix_at(&row, 0, STATE_SEEN) < 1e18))
        return BAD_DATA(error,
                        "the state is damaged, or belongs to another dimension or a later release");
    learner->seen = (int64_t)matrix_at(&row, 0, STATE_SEEN);
    learner->power = matrix_at(&row, 0, STATE_POWER);
    for (int64_t i = 0; i < RNG_LANES; i++)
        learner->starts.loss[i] = (float)matrix_at(&row, 0, STATE_LOSSES + i);
    for (int64_t i = 0; i < RNG_LANES * learner->dim; i++)
        learner->starts.iterates[i] = (float)matrix_at(&row, 0, STATE_ITERATES + i);
    return PLANTED_OK;
}

/* A stream keeps no ranges, so nothing counts as extrapolation. */
static planted_status fill_model(const planted_stream *stream, const char *const *names,
                                 planted_model *model, planted_error *error) {
    const double unbounded = 1e30;
    double *direction = NULL, loss = 0;
    TRY(find_best(stream, &model->arena, &direction, &loss, error));
    TRY(model_begin(model, 1, error));
    ModelTerm *term = model->terms;
    const int64_t dim = term->input_count = stream->learner.dim;
    term->inputs = NEW(&model->arena, ModelInput, dim);
    for (int64_t j = 0; term->inputs && j < dim; j++)
        term->inputs[j] = (ModelInput){arena_print(&model->arena, "%s", names[j]),
                                       .slope = direction[j], .low = -unbounded, .high = unbounded};
    model->target = arena_print(&model->arena, "%s", names[dim]);
    term->curve = (Curve){&term->link,
                          1,
                          -unbounded,
                          unbounded,
                          .seen_low = -unbounded,
                          .seen_high = unbounded,
                          .coefficients = {[CURVE_GAIN] = 1, [CURVE_STRETCH] = 1}};
    model->freedom = (double)larger(1, stream->learner.seen - dim);
    for (int at = 0; at < MODEL_GRID; at++)
        model->spread[at] = sqrt(loss);
    return model_set_link(model, term, stream->link, dim, error);
}

planted_status planted_stream_model(const planted_stream *stream, const char *const *names,
                                    planted_model **model, planted_error *error) {
    if (!names || !model) return BAD_CALL(error, "the names or the pointer for the model is NULL");
    planted_model *made = handle_create(sizeof *made);
    return model_hand_over(made ? fill_model(stream, names, made, error) : NO_MEMORY(error), made,
                           model);
}

void planted_stream_free(planted_stream *stream) {
    handle_free(stream);
}
