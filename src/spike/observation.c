#include "spike/observation.h"

#include "base/matrix.h"
#include "linalg/vectors.h"
#include "random/stream.h"
#include "spike/column_noise.h"
#include "spike/theory.h"

/* Float32 products cannot tell a smaller share of the energy from zero. */
static const double noise_floor = 1e-7;

static planted_status begin(const Job *job, int64_t length, Observation *o) {
    *o = (Observation){.job = job,
                       .model = (SpikeModel)option_choice(job->options, "model"),
                       .length = length,
                       .live = length,
                       .noise = 1,
                       .noise_given = option_given(job->options, "noise")};
    return length >= 2
               ? PLANTED_OK
               : BAD_DATA(job->error, "the data have one column, so there is no direction to find");
}

static planted_status prepare_wigner(const Job *job, const planted_matrix *matrix, Observation *o) {
    if (matrix->rows != matrix->columns)
        return BAD_DATA(job->error,
                        "a Wigner matrix must be square, but the data are %" PRId64 " x %" PRId64,
                        matrix->rows, matrix->columns);
    TRY(data_open(job, matrix, (Share){0}, false, &o->data));
    TRY(data_check_symmetric(&o->data, job->error));
    double n = (double)o->length, energy = n * mean_of(o->data.energies, o->length);
    if (energy == 0) return BAD_DATA(job->error, "every entry of the data is zero");
    o->energy = n + 1;
    o->factor = sqrt(o->energy / energy);
    o->unit = 1 / sqrt(o->factor * o->data.gain);
    return PLANTED_OK;
}

static planted_status prepare_wishart(const Job *job, const planted_matrix *matrix, Share share,
                                      Observation *o) {
    bool center = option_is(job->options, "center", "true");
    TRY(data_open(job, matrix, share, center, &o->data));
    if (o->data.all_rows < 2)
        return BAD_DATA(job->error,
                        "the data have one row; a spike needs several samples, one in each row");
    o->freedom = (double)(o->data.all_rows - center);
    for (int64_t j = 0; j < o->length; j++)
        o->live -= o->data.energies[j] == 0;
    if (o->live < 2)
        return BAD_DATA(job->error, "%s column of the data varies", o->live ? "only one" : "no");
    double per_column = mean_of(o->data.energies, o->length) * (double)o->length / (double)o->live;
    o->energy = (double)o->live;
    o->factor = 1 / per_column;
    o->unit = sqrt(per_column / o->freedom) / o->data.gain;
    return weigh_columns(o);
}

planted_status observe_matrix(const Job *job, const planted_matrix *matrix, Share share,
                              Observation *o) {
    TRY(matrix_check(matrix, "the data", job->error));
    TRY(begin(job, matrix->columns, o));
    if (share.sum && o->model == MODEL_WIGNER)
        return BAD_CALL(job->error, "only Wishart data can be split between processes");
    TRY(o->model == MODEL_WIGNER ? prepare_wigner(job, matrix, o)
                                 : prepare_wishart(job, matrix, share, o));
    o->passes++;
    if (!o->noise_given) return PLANTED_OK;
    o->top.converged = false;
    o->noise = option_number(job->options, "noise") /
               (o->model == MODEL_WIGNER ? square(o->unit) : o->unit);
    if (o->noise > 100)
        return BAD_DATA(job->error, "--noise is %.3g times what the data show; check its units",
                        o->noise);
    if (o->noise > 1.2)
        result_warn(job->result, "--noise is %.3g times what the data show, signal included",
                    o->noise);
    o->noise = fmax(o->noise, sqrt(noise_floor));
    return PLANTED_OK;
}

planted_status observe_operator(const Job *job, planted_operator apply, void *context,
                                int64_t length, int64_t freedom, Observation *o) {
    TRY(begin(job, length, o));
    double noise = option_number(job->options, "noise");
    if (!apply || !(noise > 0))
        return BAD_CALL(job->error, "an operator needs a function, and the option noise above 0");
    if (o->model == MODEL_WISHART && freedom < 1)
        return BAD_CALL(job->error, "a covariance needs at least one degree of freedom");
    if (option_given(job->options, "center") || option_given(job->options, "column-noise"))
        return BAD_CALL(job->error, "an operator cannot be centred or rescaled here");
    o->callback = apply;
    o->context = context;
    o->freedom = (double)freedom;
    o->unit = o->model == MODEL_WIGNER ? sqrt(noise) : noise;
    o->factor = 1 / square(o->unit);
    return PLANTED_OK;
}

static planted_status apply_source(Observation *o, const float *in, int64_t count, float *out) {
    const int64_t n = o->length;
    if (o->formed) {
        for (int64_t v = 0; v < count; v++)
            kernels()->dot_rows(&(Rows){o->formed, n, n, n}, NULL, in + v * n, out + v * n);
        return PLANTED_OK;
    }
    o->passes++;
    if (o->callback) {
        if (o->callback(o->context, in, count, out))
            return FAIL(o->job->error, PLANTED_CANCELLED, "the operator's callback asked to stop");
        scale_f32(out, o->factor, out, count * n);
        return matrix_check_finite(&(planted_matrix){out, PLANTED_FLOAT32, count, n, n, 1, false},
                                   "the operator's product", o->job->error);
    }
    if (o->model == MODEL_WISHART) return data_gram(o->job, &o->data, o->factor, in, count, out);
    data_product(&o->data, o->factor, in, count, out);
    return PLANTED_OK;
}

planted_status observation_apply(Observation *o, const float *in, int64_t count, float *out) {
    const int64_t n = o->length;
    for (int64_t v = 0; o->weights && v < count; v++)
        times_f32(o->weighted + v * n, in + v * n, o->weights, n);
    TRY(apply_source(o, o->weights ? o->weighted : in, count, out));
    for (int64_t v = 0; o->weights && v < count; v++)
        times_f32(out + v * n, out + v * n, o->weights, n);
    if (o->model == MODEL_WISHART) add_scaled_f32(out, -square(o->noise), in, count * n);
    /* A solver cannot know how many passes it will need, so the share only creeps towards 1. */
    return job_progress(o->job, "recovering", (double)o->passes / (double)(o->passes + 30));
}

planted_status observation_expect(Observation *o, int64_t passes) {
    if (o->model != MODEL_WISHART || o->callback || o->formed) return PLANTED_OK;
    const double n = (double)o->length, rows = (double)o->data.all_rows;
    bool is_cheaper =
        (double)passes * (1 - n / rows) > n / 10; /* forming costs about n/10 passes */
    bool is_small = (n < 0.15 * rows && !o->data.matrix.streamed && !o->data.share.sum) ||
                    n * n * sizeof(float) < 48e6;
    if (!is_cheaper || !is_small) return PLANTED_OK;
    o->formed = NEW(o->job->scratch, float, o->length * o->length);
    TRY(job_memory(o->job));
    o->passes++;
    return data_gram(o->job, &o->data, o->factor, NULL, o->length, o->formed);
}

static planted_status apply_to_one(void *observation, const float *in, float *out) {
    return observation_apply(observation, in, 1, out);
}

planted_status observation_top(Observation *o) {
    if (o->top.converged) return PLANTED_OK;
    if (!o->top.vector) o->top.vector = NEW(o->job->scratch, float, o->length);
    TRY(job_memory(o->job));
    TRY(observation_expect(o, 30));
    draw_normals((StreamKey){o->job->seed, PURPOSE_START, 0}, o->top.vector, o->length);
    if (o->weights) times_f32(o->top.vector, o->top.vector, o->weights, o->length);
    /* Only the full report looks for a second spike. */
    Precision precision = {1e-3, option_is(o->job->options, "method", "auto") ? 20 : 4};
    TRY(lanczos(&(Operator){o->length, apply_to_one, o}, precision, &o->top, o->job->scratch,
                o->job->error));
    o->top.converged =
        true; /* eigenvalues too close to separate make any of their mixtures as good */
    return PLANTED_OK;
}

/* Re-estimates the noise beside a spike of this squared amplitude. Returns how far M rose. */
static double set_noise_beside(Observation *o, double spike) {
    if (o->noise_given) return 0;
    double before = square(o->noise), n = (double)o->live;
    double after =
        fmax(noise_floor, o->model == MODEL_WISHART ? (o->energy - spike) / n
                                                    : (o->energy - square(spike)) / (n + 1));
    double rise = o->model == MODEL_WISHART ? before - after : 0;
    o->noise = sqrt(after);
    o->top.first += rise;
    o->top.second += rise;
    return rise;
}

/* Each round shrinks the error by a factor of about the number of columns. */
enum { SETTLING_ROUNDS = 12 };

double observation_settle(Observation *o, double strength) {
    for (int round = 0; round < SETTLING_ROUNDS; round++)
        strength += set_noise_beside(o, fmax(strength, 0));
    return strength;
}

double observation_settle_top(Observation *o) {
    for (int round = 0; round < SETTLING_ROUNDS; round++)
        set_noise_beside(o, o->top.first > noise_edge(setting_of(o))
                                ? spike_behind(setting_of(o), o->top.first)
                                : 0);
    return spike_behind(setting_of(o), o->top.first);
}
