#include "regression/model/summary.h"

#include "regression/schemas.h"

/* The curve is reported at enough points for a smooth picture, with a 95% normal band. */
enum { CURVE_POINTS = 201 };
static const double band_quantile = 1.96;

/* The noise near an index is estimated from at least 40 rows, which gives its standard deviation to
 * 1 / sqrt(2 x 40) = 11%. The window grows as the root of the rows, so that it gets both more
 * precise and more local. The overall variance counts as 8 more rows. bench/table_calibration.py
 * measures the coverage that results. */
enum { WINDOW_ROWS_MIN = 40, WINDOW_ROWS_PER_ROOT = 4, PRIOR_ROWS = 8 };

/* A factor keeps every level that the fit saw. Those without a term have the baseline's effect. */
static void describe_factor(const Design *design, const FitSummary *fit, int64_t first, int64_t end,
                            Arena *arena, ModelInput *input) {
    const Column *column = design->terms[first].column;
    bool *seen = NEW(arena, bool, column->level_count);
    input->levels = NEW(arena, const char *, column->level_count);
    input->effects = NEW(arena, double, column->level_count);
    if (arena->exhausted) return;
    for (int64_t i = 0; i < design->rows; i++)
        seen[column->codes[design->table_rows[i]]] = true;
    for (int32_t level = 0; level < column->level_count; level++) {
        if (!seen[level]) continue;
        for (int64_t j = first; j < end; j++)
            input->effects[input->level_count] +=
                fit->slopes[j] * ((design->terms[j].level == level) - fit->centers[j]);
        input->levels[input->level_count++] = arena_print(arena, "%s", column->levels[level]);
    }
}

/* A column with no weight is left out, so that a table to predict need not have it. */
static planted_status describe_inputs(const Job *job, const Design *design, const FitSummary *fit,
                                      planted_model *model) {
    Arena *arena = &model->arena;
    model->target = arena_print(arena, "%s", design->target->name);
    if (design->success_level >= 0)
        model->success = arena_print(arena, "%s", design->target->levels[design->success_level]);
    model->inputs = NEW(arena, ModelInput, design->width);
    TRY(arena_check(arena, job->error));
    for (int64_t first = 0, end = 1; first < design->width; first = end++) {
        const Term *term = &design->terms[first];
        while (end < design->width && design->terms[end].column == term->column)
            end++;
        bool used = false;
        for (int64_t j = first; j < end; j++)
            used |= fit->slopes[j] != 0;
        if (!used) continue;
        ModelInput *input = &model->inputs[model->input_count++];
        *input = (ModelInput){.name = arena_print(arena, "%s", term->column->name),
                              .center = fit->centers[first],
                              .slope = fit->slopes[first],
                              .low = term->low,
                              .high = term->high};
        if (term->level >= 0) describe_factor(design, fit, first, end, arena, input);
    }
    return arena_check(arena, job->error);
}

/* The rows nearest to each grid point, and their sum of squared residuals. */
typedef struct {
    double rows, squares;
} Bin;

/* Pools the bins on both sides of one, until they hold enough rows. */
static Bin window_around(const Bin *bins, int at, double wanted) {
    Bin window = bins[at];
    for (int radius = 1; radius < MODEL_GRID && window.rows < wanted; radius++)
        for (int other = at - radius; other <= at + radius; other += 2 * radius) {
            if (other < 0 || other >= MODEL_GRID) continue;
            window.rows += bins[other].rows;
            window.squares += bins[other].squares;
        }
    return window;
}

/* At each grid point, a weighted geometric mean of the local and the overall residual variance. */
static void tabulate_spread(const Design *design, const FitSummary *fit, const double *residuals,
                            planted_model *model) {
    const double n = (double)design->rows, overall = dot(residuals, residuals, design->rows) / n,
                 wanted = fmax(WINDOW_ROWS_MIN, WINDOW_ROWS_PER_ROOT * sqrt(n));
    Bin bins[MODEL_GRID] = {{0}};
    for (int64_t i = 0; i < design->rows; i++) {
        Bin *bin = &bins[lround(model_grid_place(&model->curve, fit->index[i]))];
        bin->rows++;
        bin->squares += square(residuals[i]);
    }
    model->freedom = fmax(1, n - fit->curve_freedom - fit->direction_freedom);
    /* Errors on new rows are larger than residuals: by the factor of Akaike's final prediction
     * error, or by what cross-validation measured. Prediction adds the curve's own error. */
    const double inflation = fmax((n + fit->direction_freedom) / model->freedom,
                                  overall > 0 ? fit->held_out_error / overall : 0);
    for (int at = 0; at < MODEL_GRID; at++) {
        const Bin window = window_around(bins, at, wanted);
        const double local = window.squares / window.rows,
                     weight = window.rows / (window.rows + PRIOR_ROWS);
        model->spread[at] = sqrt(inflation * pow(local, weight) * pow(overall, 1 - weight));
    }
}

static double along_curve(const Curve *curve, int at, int points) {
    return curve->low + (curve->high - curve->low) * at / (points - 1);
}

static void tabulate_curve_error(const FitSummary *fit, planted_model *model) {
    for (int at = 0; fit->curve && at < MODEL_GRID; at++) {
        const CurvePoint point = curve_at(fit->curve, along_curve(fit->curve, at, MODEL_GRID));
        const double noise = family_traits(model->family).is_least_squares ? model->spread[at] : 1;
        model->curve_error[at] =
            noise * sqrt(fmax(0, band_form(fit->curve_covariance, point.basis, point.first, BAND)));
    }
}

static planted_status report_curve(const Job *job, const planted_model *model) {
    double *rows =
        result_new_matrix(job->result, &index_keys.curve, PLANTED_FLOAT64, 4, CURVE_POINTS);
    TRY(job_memory(job));
    for (int at = 0; at < CURVE_POINTS; at++) {
        const double index = along_curve(&model->curve, at, CURVE_POINTS),
                     value = curve_at(&model->curve, index).value;
        const double half_width =
            band_quantile * model_interpolate(model, model->curve_error, index);
        rows[at] = index;
        rows[CURVE_POINTS + at] = family_mean(model->family, value);
        rows[2 * CURVE_POINTS + at] = family_mean(model->family, value - half_width);
        rows[3 * CURVE_POINTS + at] = family_mean(model->family, value + half_width);
    }
    return PLANTED_OK;
}

planted_status model_complete(const Job *job, const Design *design, const FitSummary *fit,
                              planted_model *model, double *r2) {
    const int64_t n = design->rows;
    const Term target = {.column = design->target, .level = design->success_level};
    double *fitted = result_new_vector(job->result, &index_keys.fitted, n),
           *residuals = result_new_vector(job->result, &index_keys.residuals, n), mean = 0,
           total = 0;
    result_vector(job->result, &index_keys.index, fit->index, n);
    TRY(job_memory(job));
    for (int64_t i = 0; i < n; i++) {
        fitted[i] = family_mean(model->family, curve_predict(&model->curve, fit->index[i]));
        residuals[i] = term_value(&target, design->table_rows[i]) - fitted[i];
        mean += (fitted[i] + residuals[i]) / (double)n;
    }
    for (int64_t i = 0; i < n; i++)
        total += square(fitted[i] + residuals[i] - mean);
    *r2 = 1 - dot(residuals, residuals, n) / total;
    TRY(describe_inputs(job, design, fit, model));
    tabulate_spread(design, fit, residuals, model);
    tabulate_curve_error(fit, model);

    result_text(job->result, &index_keys.family, family_name(model->family));
    if (model->success) result_text(job->result, &index_keys.success, model->success);
    result_text(job->result, &index_keys.link, model->link_text ? model->link_text : "spline");
    result_number(job->result, &index_keys.rows, (double)n);
    result_number(job->result, &index_keys.r2, *r2);
    result_number(job->result, &index_keys.residual_sd,
                  sqrt(dot(residuals, residuals, n) / model->freedom));
    for (int64_t j = 0; j < design->width; j++)
        result_append(job->result, &index_keys.columns, "%s", design->terms[j].name);
    return report_curve(job, model);
}
