#include "spike/observation.h"

#include "base/matrix.h"
#include "linalg/vectors.h"
#include "random/rng.h"
#include "spike/data/symmetry.h"

/* Whitened real noise still has a few eigenvalues past the edge, but they lie close together. So
 * there a spike's must also be this many times the next. It is empirical; see
 * bench/spike_constants.py. */
static const double eigenvalue_ratio_min = 1.25;

/* The noise cannot exceed the data's root mean square, which is 1 here. A given level beyond the
 * first ratio is more than sampling error in 100 cells, and one beyond the second is a wrong
 * unit. */
static const double noise_ratio_warned = 1.2, noise_ratio_refused = 100;

/* Forming the covariance costs about one pass for each so many columns. It is allowed this share of
 * the data's memory, or else these bytes. All four only trade time for memory. */
enum { COLUMNS_PER_PASS = 10, LANCZOS_PASSES = 30 };
static const double covariance_share_max = 0.15, covariance_bytes_max = 48e6;

/* The least Lanczos steps. A tested recovery takes more, to bring out a second spike as well. */
enum { STEPS_MIN = 4, TESTED_STEPS_MIN = 20 };

/* A start from a known component has this much of a random vector added, so that Lanczos can still
 * reach a second spike. */
static const double random_start_share = 0.1;

static planted_status begin(const Job *job, const SpikeSettings *settings, int64_t length,
                            Observation *o) {
    *o = (Observation){job,
                       settings,
                       settings->model,
                       length,
                       length,
                       .noise = 1,
                       .noise_given = !isnan(settings->noise),
                       .noise_model = {.kind = NOISE_WHITE,
                                       .whitener.length = length,
                                       .signal.length = length,
                                       .kept_share = 1}};
    return length >= 2
               ? PLANTED_OK
               : BAD_DATA(job->error, "the data have one column, so there is no direction to find");
}

static planted_status prepare_wigner(const Job *job, SampleSource *source, Observation *o) {
    const DataMatrix *data = &o->samples.sets[DATA];
    if (source->data->rows != source->data->columns)
        return BAD_DATA(job->error,
                        "a Wigner matrix must be square, but the data are %" PRId64 " x %" PRId64,
                        source->data->rows, source->data->columns);
    /* A cell cannot go without its mirror image, so wild ones are clipped instead. */
    source->keep_outliers = true;
    source->center = false;
    TRY(samples_open(job, source, &o->samples));
    TRY(data_check_symmetric(data, job->error));
    TRY(fit_wigner_noise(&o->samples, &o->settings->noise_model, &o->noise_model));
    o->active_count = o->samples.active_count;
    o->energy = (double)o->active_count + 1;
    o->factor = sqrt(o->energy / ((double)o->length * mean_of(data->energies, o->length)));
    o->unit = 1 / sqrt(o->factor * data->gain);
    return PLANTED_OK;
}

static planted_status prepare_wishart(const Job *job, const SampleSource *source, Observation *o) {
    const Selection data_alone = {{ALL_ROWS, NO_ROWS}};
    const Whitener *whitener = &o->noise_model.whitener;
    double *variances = NEW(job->scratch, double, o->length);
    TRY(samples_open(job, source, &o->samples));
    TRY(fit_noise(&o->samples, &o->settings->noise_model, &o->noise_model));
    TRY(whitened_variances(&o->samples, data_alone, whitener, variances));
    o->active_count = o->samples.active_count;
    o->unit = o->samples.unit;
    o->freedom = data_freedom(&o->samples.sets[DATA]);
    o->energy = mean_of(variances, o->length) * (double)o->length;
    o->noise = sqrt(o->energy / (double)o->active_count);
    return whitened_open(&o->samples, data_alone, whitener, BLOCK_MAX, &o->covariance);
}

static planted_status take_given_noise(Observation *o) {
    o->noise = o->settings->noise / (o->model == MODEL_WIGNER ? square(o->unit) : o->unit);
    if (o->noise > noise_ratio_refused)
        return BAD_DATA(o->job->error,
                        OPTION("noise") " is %.3g times what the data show; check its units",
                        o->noise);
    if (o->noise > noise_ratio_warned)
        result_warn(o->job->result,
                    OPTION("noise") " is %.3g times what the data show, signal included", o->noise);
    if (o->model == MODEL_WIGNER) o->noise *= sqrt(o->noise_model.kept_share);
    o->noise = fmax(o->noise, sqrt(noise_floor));
    return PLANTED_OK;
}

planted_status observe_matrix(const Job *job, const SpikeSettings *settings,
                              const planted_matrix *data, const planted_matrix *background,
                              Share share, const Shape *shape, Observation *o) {
    SampleSource source = {data,   background,       share,
                           *shape, settings->center, settings->noise_model.keep_outliers};
    TRY(matrix_check(data, "the data", job->error));
    TRY(begin(job, settings, data->columns, o));
    if (share.sum && o->model == MODEL_WIGNER)
        return BAD_CALL(job->error, "only Wishart data can be split between processes");
    TRY(o->model == MODEL_WIGNER ? prepare_wigner(job, &source, o)
                                 : prepare_wishart(job, &source, o));
    return o->noise_given ? take_given_noise(o) : PLANTED_OK;
}

planted_status observe_operator(const Job *job, const SpikeSettings *settings,
                                planted_operator apply, void *context, int64_t length,
                                int64_t freedom, Observation *o) {
    TRY(begin(job, settings, length, o));
    if (!apply || !(settings->noise > 0))
        return BAD_CALL(job->error, "an operator needs a function, and the option noise above 0");
    if (o->model == MODEL_WISHART && freedom < 1)
        return BAD_CALL(job->error, "a covariance needs at least one degree of freedom");
    o->callback = apply;
    o->context = context;
    o->freedom = (double)freedom;
    o->unit = o->model == MODEL_WIGNER ? sqrt(settings->noise) : settings->noise;
    o->factor = 1 / square(o->unit);
    return PLANTED_OK;
}

bool observation_is_ideal(const Observation *o) {
    const NoiseModel *m = &o->noise_model;
    return o->model == MODEL_WIGNER ||
           (whitener_is_diagonal(&m->whitener) && !m->stationary && !m->heavy_tails &&
            (!samples_miss_many_cells(&o->samples) || o->samples.sets[DATA].missing.imputed));
}

static planted_status apply_callback(Observation *o, const float *in, int64_t count, float *out) {
    const int64_t n = o->length;
    o->calls++;
    if (o->callback(o->context, in, count, out))
        return FAIL(o->job->error, PLANTED_CANCELLED, "the operator's callback asked to stop");
    scale_f32(out, o->factor, out, count * n);
    return matrix_check_finite(&(planted_matrix){out, PLANTED_FLOAT32, count, n, n, 1, false},
                               "the operator's product", o->job->error);
}

planted_status observation_apply(Observation *o, const float *in, int64_t count, float *out) {
    if (o->callback)
        TRY(apply_callback(o, in, count, out));
    else if (o->model == MODEL_WISHART)
        TRY(whitened_apply(&o->covariance, in, count, out));
    else
        data_product(&o->samples.sets[DATA], o->factor, in, count, out);
    if (o->model == MODEL_WISHART) add_scaled_f32(out, -square(o->noise), in, count * o->length);
    return data_progress(o->job, observation_passes(o));
}

planted_status observation_expect(Observation *o, int64_t passes) {
    const DataMatrix *data = &o->samples.sets[DATA];
    /* Whitening would magnify the rounding of a covariance that was formed before it. */
    if (o->model != MODEL_WISHART || o->callback || o->covariance.formed ||
        !whitener_is_diagonal(&o->noise_model.whitener))
        return PLANTED_OK;
    const double n = (double)o->length, rows = (double)data->all_rows;
    bool is_cheaper = (double)passes * (1 - n / rows) > n / COLUMNS_PER_PASS;
    bool is_small =
        (n < covariance_share_max * rows && !data->matrix.streamed && !data->share.sum) ||
        n * n * sizeof(float) < covariance_bytes_max;
    return is_cheaper && is_small ? whitened_form(&o->covariance) : PLANTED_OK;
}

static planted_status apply_to_one(void *observation, const float *in, float *out) {
    return observation_apply(observation, in, 1, out);
}

planted_status observation_top(Observation *o) {
    if (o->top.converged) return PLANTED_OK;
    if (!o->top.vector) o->top.vector = NEW(o->job->scratch, float, o->length);
    TRY(job_memory(o->job));
    const Components *known = &o->noise_model.spikes;
    if (known->found && known->converged) {
        o->top = (Spectrum){known->values[0] - square(o->noise),
                            known->found > 1 ? known->values[1] - square(o->noise) : -INFINITY,
                            COPY(o->top.vector, known->vectors, o->length), true};
        return PLANTED_OK;
    }
    TRY(observation_expect(o, LANCZOS_PASSES));
    draw_normals((RngKey){o->job->seed, PURPOSE_START, 0}, o->top.vector, o->length);
    if (known->found)
        mix_f32(o->top.vector, random_start_share / sqrt((double)o->length), o->top.vector, 1,
                known->vectors, o->length);
    if (o->active_count < o->length)
        times_f32(o->top.vector, o->top.vector, o->samples.active, o->length);
    const Precision precision = {eigenvector_tolerance,
                                 o->settings->tested ? TESTED_STEPS_MIN : STEPS_MIN};
    TRY(lanczos(&(Operator){o->length, apply_to_one, o}, precision, &o->top, o->job->scratch,
                o->job->error));
    /* If Lanczos could not separate the top eigenvalues, any mixture of their vectors is as
     * good. */
    o->top.converged = true;
    return PLANTED_OK;
}

bool top_is_spike(const Observation *o) {
    const double variance = square(o->noise);
    return o->top.first > noise_edge(regime_of(o)) &&
           (observation_is_ideal(o) ||
            o->top.first + variance > eigenvalue_ratio_min * (o->top.second + variance));
}

/* Re-estimates the noise beside a spike of this squared amplitude. Returns how far M rose. */
static double set_noise_beside(Observation *o, double spike) {
    if (o->noise_given) return 0;
    double before = square(o->noise), n = (double)o->active_count;
    double after =
        fmax(noise_floor, o->model == MODEL_WISHART ? (o->energy - spike) / n
                                                    : (o->energy - square(spike)) / (n + 1));
    double rise = o->model == MODEL_WISHART ? before - after : 0;
    o->noise = sqrt(after);
    o->top.first += rise;
    o->top.second += rise;
    return rise;
}

double observation_refit_noise(Observation *o, double rayleigh) {
    for (int round = 0; round < FIXED_POINT_ROUNDS; round++)
        rayleigh += set_noise_beside(o, fmax(rayleigh, 0));
    return rayleigh;
}

double observation_refit_noise_at_top(Observation *o) {
    for (int round = 0; round < FIXED_POINT_ROUNDS; round++)
        set_noise_beside(o, o->top.first > noise_edge(regime_of(o))
                                ? spike_behind(regime_of(o), o->top.first)
                                : 0);
    return spike_behind(regime_of(o), o->top.first);
}
