#include "spike/observation.h"

#include "base/matrix.h"
#include "linalg/vectors.h"

#include "spike/data/symmetry.h"

/* The noise cannot exceed the data's root mean square, which is 1 here. A given level beyond the
 * first ratio is more than sampling error in 100 cells, and one beyond the second is a wrong
 * unit. */
static const double noise_ratio_warned = 1.2, noise_ratio_refused = 100;

static planted_status begin(const Job *job, const SpikeSettings *settings, int64_t length,
                            Observation *o) {
    *o = (Observation){job,
                       settings,
                       settings->model,
                       {1, {length}},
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
    o->diagonal = NEW(job->scratch, double, o->length);
    TRY(job_memory(job));
    for (int64_t j = 0; j < o->length; j++) {
        const double entry = matrix_at(source->data, j, j) / square(o->unit);
        o->diagonal[j] = isfinite(entry) ? entry : 0;
    }
    return PLANTED_OK;
}

static planted_status prepare_wishart(const Job *job, const SampleSource *source, Observation *o) {
    const Selection data_alone = {{ALL_ROWS, NO_ROWS}};
    const Whitener *whitener = &o->noise_model.whitener;
    double *variances = o->diagonal = NEW(job->scratch, double, o->length);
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
    o->shape = shape_squeezed(shape);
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

static planted_status apply_matrix(void *observation, const float *in, int64_t count, float *out) {
    Observation *o = observation;
    for (int64_t first = 0; first < count; first += BLOCK_MAX) {
        const int64_t some = smaller(BLOCK_MAX, count - first), at = first * o->length;
        if (o->callback)
            TRY(apply_callback(o, in + at, some, out + at));
        else if (o->model == MODEL_WISHART)
            TRY(whitened_apply(&o->covariance, in + at, some, out + at));
        else
            data_product(&o->samples.sets[DATA], o->factor, in + at, some, out + at);
    }
    return data_progress(o->job, observation_passes(o));
}

Operator observation_matrix(Observation *o) {
    return (Operator){o->length, apply_matrix, o};
}

planted_status observation_apply(Observation *o, const float *in, int64_t count, float *out) {
    TRY(apply_matrix(o, in, count, out));
    if (o->model == MODEL_WISHART) add_scaled_f32(out, -square(o->noise), in, count * o->length);
    return PLANTED_OK;
}

planted_status observation_reduce(Observation *o, const float *in, int64_t count, float *out) {
    const int64_t n = o->length;
    if (o->model == MODEL_WISHART && !o->callback && !o->covariance.formed) {
        double *reduced = NEW(o->job->scratch, double, count *count);
        TRY(job_memory(o->job));
        TRY(whitened_reduce(&o->covariance, in, count, reduced));
        for (int64_t k = 0; k < count; k++)
            reduced[k * count + k] -= square(o->noise);
        narrow(out, reduced, count * count);
        return PLANTED_OK;
    }
    float *images = NEW(o->job->scratch, float, count *n);
    TRY(job_memory(o->job));
    TRY(observation_apply(o, in, count, images));
    multiply((Product){count, count, n, by_rows(images, n), transposed(in, n), .out = out,
                       .out_stride = count},
             1);
    return PLANTED_OK;
}

planted_status observation_expect(Observation *o, int64_t passes) {
    return o->model == MODEL_WISHART && !o->callback ? whitened_expect(&o->covariance, passes)
                                                     : PLANTED_OK;
}
