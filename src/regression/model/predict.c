/* The prediction job. */
#include "base/job.h"
#include "regression/model/inputs.h"
#include "regression/schemas.h"
#include "special/tails.h"
#include "table/cleaning.h"

planted_options *planted_predict_options_create(void) {
    return options_create(&predict_schema);
}

/* The index may pass its fitted range by this share, which is its rounding to float32 in the fit.
 */
static const double index_slack = 1e-4;

typedef struct {
    const planted_model *model;
    int64_t rows;
    Binding *bindings; /* for each term's inputs in turn */
    double *sums;      /* terms x rows */
    /* The nonzero derivatives of one row's predictor, and their places in the covariance. */
    double *derivatives;
    int64_t *places, size;
    bool *unseen; /* the rows whose unknown levels were averaged; NULL unless that is asked for */
} Scoring;

static double row_error(const Scoring *s, int64_t row) {
    const Binding *binding = s->bindings;
    int64_t count = 0, place = 0;
    for (int64_t t = 0; t < s->model->term_count; t++) {
        const ModelTerm *term = s->model->terms + t;
        const CurvePoint point = term->has_link ? curve_at(&term->curve, s->sums[t * s->rows + row])
                                                : (CurvePoint){.slope = 1};
        for (int a = 0; term->has_link && a < BAND; a++) {
            s->places[count] = place + point.first + a;
            s->derivatives[count++] = point.basis[a];
        }
        place += term->has_link ? curve_size(&term->curve) : 0;
        for (int64_t j = 0; j < term->input_count; j++, binding++) {
            const ModelInput *input = binding->input;
            const double cell = bound_cell(binding, row);
            s->places[count] = place + (input->level_count ? (int64_t)cell : 0);
            s->derivatives[count++] =
                point.slope * (input->level_count ? 1 : input_gap(input, cell));
            place += input_size(input);
        }
    }
    double variance = 0;
    for (int64_t a = 0; a < count; a++) {
        const double *covariances = s->model->covariance + s->places[a] * s->size;
        double sum = s->derivatives[a] * covariances[s->places[a]];
        for (int64_t b = 0; b < a; b++)
            sum += 2 * s->derivatives[b] * covariances[s->places[b]];
        variance += s->derivatives[a] * sum;
    }
    return sqrt(fmax(0, variance));
}

/* The cube root of a gamma variable is all but normal (Wilson and Hilferty, 1931). Beyond this
 * coefficient of variation that fails, and the upper end would fall again. */
static const double variation_max = 2;

static double gamma_quantile(double mean, double deviation, double quantile) {
    const double variation = fmin(deviation / mean, variation_max),
                 root = fmax(0, 1 - square(variation) / 9 + quantile * variation / 3);
    return mean * root * root * root;
}

/* For a new response; or for a 0/1 response, for its chance. */
static void find_interval(const Scoring *s, int64_t row, double value, double quantile,
                          double *lower, double *upper) {
    const planted_model *model = s->model;
    const Family family = model->family;
    const FamilyTraits traits = family_traits(family);
    const double index = s->sums[row], mean = family_mean(family, value);
    *lower = *upper = NAN;
    if (isnan(value) || model->has_no_intervals || (s->unseen && s->unseen[row])) return;
    const double error = model->covariance ? row_error(s, row)
                                           : model_interpolate(model, model->curve_error, index),
                 noise = model_interpolate(model, model->spread, index) *
                         (model_is_extended(model) ? family_spread(family, mean) : 1),
                 deviation = hypot(noise, family_mean_slope(family, mean) * error);
    if (traits.is_binary) {
        const double half_width =
            quantile * hypot(error, model_interpolate(model, model->bias, index));
        *lower = family_mean(family, value - half_width);
        *upper = family_mean(family, value + half_width);
    } else if (family == FAMILY_GAMMA) {
        *lower = gamma_quantile(mean, deviation, -quantile);
        *upper = gamma_quantile(mean, deviation, quantile);
    } else {
        *lower = clamp(mean - quantile * deviation, traits.lowest, INFINITY);
        *upper = mean + quantile * deviation;
    }
}

static planted_status sum_inputs(const Job *job, const planted_table *table, Scoring *s,
                                 double *extrapolated) {
    const planted_model *model = s->model;
    Binding *binding = s->bindings = NEW(job->scratch, Binding, s->size);
    s->sums = NEW(job->scratch, double, model->term_count * s->rows);
    s->derivatives = NEW(job->scratch, double, s->size);
    s->places = NEW(job->scratch, int64_t, s->size);
    if (predict_options(job->options)->average_unseen) s->unseen = NEW(job->scratch, bool, s->rows);
    const char **claims = NEW(job->scratch, const char *, table->count);
    TRY(job_memory(job));
    for (int64_t t = 0; t < model->term_count; t++)
        for (int64_t j = 0; j < model->terms[t].input_count; j++, binding++) {
            TRY(bind_input(job, table, model->terms[t].inputs + j, binding));
            TRY(claim_column(job, binding, model->target,
                             claims + (binding->column - table->columns)));
            TRY(add_input(job, table, binding, s->sums + t * s->rows, extrapolated, s->unseen));
        }
    return PLANTED_OK;
}

static bool is_beyond(const ModelTerm *term, double index) {
    const double slack = index_slack * (term->curve.seen_high - term->curve.seen_low);
    return term->has_link &&
           (index < term->curve.seen_low - slack || index > term->curve.seen_high + slack);
}

static void warn_of_rows(const Job *job, const planted_model *model, int64_t beyond,
                         int64_t unpredicted) {
    if (beyond)
        result_warn(
            job->result,
            "extrapolation: in %" PRId64 " of the rows, the index lies beyond the fitted range%s",
            beyond, model->terms->curve.levels_off ? ", where the link soon levels off" : "");
    if (unpredicted)
        result_warn(
            job->result,
            "%" PRId64
            " of the rows get no prediction, because of a missing value or an unknown level",
            unpredicted);
    if (model->has_no_intervals)
        result_warn(job->result, "the chances have no intervals, because the fit chose among its "
                                 "columns or terms, or had too few rows for them");
}

static planted_status predict(const Job *job, const planted_model *model,
                              const planted_table *table) {
    if (!model || !table) return BAD_CALL(job->error, "the model or the table is NULL");
    const int64_t n = table->rows;
    double *predictions = result_new_vector(job->result, &predict_keys.prediction, n),
           *lower = result_new_vector(job->result, &predict_keys.lower, n),
           *upper = result_new_vector(job->result, &predict_keys.upper, n),
           *index = result_new_vector(job->result, &predict_keys.index, n),
           *extrapolated = result_new_vector(job->result, &predict_keys.extrapolated, n);
    Scoring s = {model, n, .size = model_size(model)};
    planted_table *view = NULL;
    TRY(table_view(job, table, predict_options(job->options)->missing, &view));
    TRY(sum_inputs(job, view, &s, extrapolated));
    COPY(index, s.sums, n);
    const double quantile =
        student_quantile((1 - predict_options(job->options)->level) / 2, model->freedom);
    int64_t unpredicted = 0, beyond = 0;
    for (int64_t i = 0; i < n; i++) {
        double value = 0;
        bool is_far = false;
        for (int64_t t = 0; t < model->term_count; t++) {
            value += term_at(model->terms + t, s.sums[t * n + i]);
            is_far |= is_beyond(model->terms + t, s.sums[t * n + i]);
        }
        predictions[i] = family_mean(model->family, value);
        find_interval(&s, i, value, quantile, &lower[i], &upper[i]);
        if (is_far) extrapolated[i] = 1;
        beyond += is_far;
        unpredicted += isnan(value) != 0;
    }
    warn_of_rows(job, model, beyond, unpredicted);
    result_text(job->result, &predict_keys.target, model->target);
    result_number(job->result, &predict_keys.rows, (double)n);
    return PLANTED_OK;
}

planted_status planted_predict(const planted_model *model, const planted_table *table,
                               const planted_options *options, planted_result **result,
                               planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &predict_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? predict(&job, model, table) : status);
}
