/* The prediction job. */
#include "base/job.h"
#include "regression/model/model.h"
#include "regression/schemas.h"
#include "special/tails.h"
#include "table/table.h"

planted_options *planted_predict_options_create(void) {
    return options_create(&predict_schema);
}

/* How far past the fitted range, as a share of it, a value may lie without a warning. An input has
 * some room by convention, because new rows often pass the old extremes a little. The index has
 * only enough for its rounding to float32 in the fit. */
static const double input_slack = 0.05, index_slack = 1e-4;

typedef struct {
    const Job *job;
    const planted_table *table;
    double *index, *extrapolated;
} Scoring;

static planted_status add_numbers(const Scoring *s, const ModelInput *input, const Column *column) {
    TRY(column_refuse_words(s->table, column, INFINITY, s->job->error));
    const double slack = input_slack * (input->high - input->low);
    int64_t outside = 0;
    for (int64_t i = 0; i < s->table->rows; i++) {
        const char *end = NULL;
        double cell = column_cell(column, i);
        if (column->codes && !isnan(cell))
            cell = text_number(column->levels[column->codes[i]], &end);
        if (isinf(cell))
            return BAD_DATA(s->job->error, "column '%s' is infinite in %s", column->name,
                            table_row_name(s->table, i).text);
        s->index[i] += input->slope * (cell - input->center);
        if (!(cell < input->low - slack || cell > input->high + slack)) continue;
        s->extrapolated[i] = 1;
        outside++;
    }
    if (outside)
        result_warn(s->job->result,
                    "extrapolation: in %" PRId64
                    " of the rows, '%s' lies outside the fitted range %.4g to %.4g",
                    outside, input->name, input->low, input->high);
    return PLANTED_OK;
}

/* NaN for a level that the fit never saw. If all of a factor's cells in this table look like
 * numbers, it was read as a numeric column: `level` is then NULL, and `number` is matched instead.
 */
static double effect_of(const ModelInput *input, const char *level, double number) {
    for (int exact = 1; exact >= 0; exact--)
        for (int32_t k = 0; k < input->level_count; k++) {
            const char *known = input->levels[k], *end = NULL;
            bool matches = level ? (exact ? text_is(level, known) : text_alike(level, known))
                                 : text_number(known, &end) == number && end > known && !*end;
            if (matches) return input->effects[k];
        }
    return NAN;
}

static planted_status add_levels(const Scoring *s, const ModelInput *input, const Column *column) {
    double *effects = NEW(s->job->scratch, double, column->level_count);
    TRY(job_memory(s->job));
    for (int32_t k = 0; k < column->level_count; k++)
        effects[k] = effect_of(input, column->levels[k], NAN);
    int64_t unknown = 0, first = 0;
    for (int64_t i = 0; i < s->table->rows; i++) {
        const double cell = column_cell(column, i);
        double effect = NAN;
        if (!isnan(cell))
            effect = column->codes ? effects[column->codes[i]] : effect_of(input, NULL, cell);
        if (isnan(effect) && !isnan(cell) && unknown++ == 0) first = i;
        s->index[i] += effect;
    }
    if (unknown)
        result_warn(
            s->job->result,
            "in %" PRId64
            " of the rows, '%s' has a level that the model has not seen, such as '%.60s' in %s",
            unknown, input->name,
            column->codes ? column->levels[column->codes[first]]
                          : number_text(column_cell(column, first)).text,
            table_row_name(s->table, first).text);
    return PLANTED_OK;
}

/* For a new response; or for a 0/1 response, for its chance. */
static void find_interval(const planted_model *model, double index, double value, double quantile,
                          double *lower, double *upper) {
    const Family family = model->family;
    const FamilyTraits traits = family_traits(family);
    const double curve_error = model_interpolate(model, model->curve_error, index);
    if (traits.is_binary) {
        *lower = family_mean(family, value - quantile * curve_error);
        *upper = family_mean(family, value + quantile * curve_error);
        return;
    }
    const double mean = family_mean(family, value),
                 half_width = quantile * hypot(model_interpolate(model, model->spread, index),
                                               family_mean_slope(family, mean) * curve_error);
    *lower = clamp(mean - half_width, traits.lowest, INFINITY);
    *upper = mean + half_width;
}

static planted_status predict(const Job *job, const planted_model *model,
                              const planted_table *table) {
    if (!model || !table) return BAD_CALL(job->error, "the model or the table is NULL");
    const int64_t n = table->rows;
    double *predictions = result_new_vector(job->result, &predict_keys.prediction, n),
           *lower = result_new_vector(job->result, &predict_keys.lower, n),
           *upper = result_new_vector(job->result, &predict_keys.upper, n);
    const Scoring s = {job, table, result_new_vector(job->result, &predict_keys.index, n),
                       result_new_vector(job->result, &predict_keys.extrapolated, n)};
    TRY(job_memory(job));
    for (const ModelInput *input = model->inputs; input < model->inputs + model->input_count;
         input++) {
        const Column *column = NULL;
        TRY(table_find(table, input->name, &column, job->error));
        TRY((input->level_count ? add_levels : add_numbers)(&s, input, column));
    }
    const Curve *curve = &model->curve;
    const double quantile = student_quantile((1 - predict_options(job->options)->level) / 2,
                                             model->freedom),
                 slack = index_slack * (curve->high - curve->low);
    int64_t unpredicted = 0, beyond = 0;
    for (int64_t i = 0; i < n; i++) {
        const double value = isnan(s.index[i]) ? NAN : curve_predict(curve, s.index[i]);
        const bool is_beyond = s.index[i] < curve->low - slack || s.index[i] > curve->high + slack;
        predictions[i] = family_mean(model->family, value);
        find_interval(model, s.index[i], value, quantile, &lower[i], &upper[i]);
        if (is_beyond) s.extrapolated[i] = 1;
        beyond += is_beyond;
        unpredicted += isnan(value) != 0;
    }
    if (beyond)
        result_warn(job->result,
                    "extrapolation: in %" PRId64
                    " of the rows, the index lies beyond the fitted range%s",
                    beyond, curve->link ? "" : ", where the link soon levels off");
    if (unpredicted)
        result_warn(
            job->result,
            "%" PRId64
            " of the rows get no prediction, because of a missing value or an unknown level",
            unpredicted);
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
