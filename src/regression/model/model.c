#include "regression/model/model.h"

#include "regression/schemas.h"

enum { CURVE_POINTS = 201, SPREAD_ROWS_MIN = 40, SPREAD_PRIOR_ROWS = 8 };

void planted_model_free(planted_model *model) {
    handle_free(model);
}

planted_status model_hand_over(planted_status status, planted_model *made, planted_model **model) {
    if (model) *model = status == PLANTED_OK ? made : NULL;
    if (!model || !*model) planted_model_free(made);
    return status;
}

planted_status model_set_link(planted_model *model, const char *text, int64_t dim,
                              planted_error *error) {
    model->link_text = arena_print(&model->arena, "%s", text);
    model->link_dim = dim;
    TRY(arena_check(&model->arena, error));
    return link_parse(text, dim, &model->link, error);
}

static double grid_place(const Curve *curve, double index) {
    return fmax(0, fmin((index - curve->low) / (curve->high - curve->low), 1)) * (MODEL_GRID - 1);
}

double model_interpolate(const planted_model *model, const double *table, double index) {
    const double place = grid_place(&model->curve, index);
    const int64_t left = smaller((int64_t)place, MODEL_GRID - 2);
    return table[left] + (place - (double)left) * (table[left + 1] - table[left]);
}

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

/* Columns that the fit gives no weight are not asked of later tables. */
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

/* At each grid point, the mean squared miss of enough neighbours, drawn a little towards the
 * overall one. Misses on the fit's own rows are too small, and new rows add the fit's error. */
static void tabulate_spread(const Design *design, const FitSummary *fit, const double *residuals,
                            planted_model *model) {
    const double n = (double)design->rows, overall = dot(residuals, residuals, design->rows) / n;
    double counts[MODEL_GRID] = {0}, energies[MODEL_GRID] = {0};
    for (int64_t i = 0; i < design->rows; i++) {
        const long at = lround(grid_place(&model->curve, fit->index[i]));
        counts[at]++;
        energies[at] += square(residuals[i]);
    }
    model->freedom = fmax(1, n - fit->curve_freedom - fit->direction_freedom);
    const double inflation = fmax((n + fit->direction_freedom) / model->freedom,
                                  overall > 0 ? fit->held_out_error / overall : 0);
    for (int at = 0; at < MODEL_GRID; at++) {
        double count = counts[at], energy = energies[at];
        for (int reach = 1; reach < MODEL_GRID && count < fmax(SPREAD_ROWS_MIN, 4 * sqrt(n));
             reach++)
            for (int other = at - reach; other <= at + reach; other += 2 * reach) {
                count += other >= 0 && other < MODEL_GRID ? counts[other] : 0;
                energy += other >= 0 && other < MODEL_GRID ? energies[other] : 0;
            }
        const double trust = count / (count + SPREAD_PRIOR_ROWS);
        model->spread[at] = sqrt(inflation * pow(energy / count, trust) * pow(overall, 1 - trust));
    }
}

static double along_curve(const Curve *curve, int at, int points) {
    return curve->low + (curve->high - curve->low) * at / (points - 1);
}

static void tabulate_curve_error(const FitSummary *fit, planted_model *model) {
    for (int at = 0; fit->curve && at < MODEL_GRID; at++) {
        const CurvePoint point = curve_at(fit->curve, along_curve(fit->curve, at, MODEL_GRID));
        const double noise = model->family == FAMILY_GAUSSIAN ? model->spread[at] : 1;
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
        const double reach = 1.96 * model_interpolate(model, model->curve_error, index);
        rows[at] = index;
        rows[CURVE_POINTS + at] = family_mean(model->family, value);
        rows[2 * CURVE_POINTS + at] = family_mean(model->family, value - reach);
        rows[3 * CURVE_POINTS + at] = family_mean(model->family, value + reach);
    }
    return PLANTED_OK;
}

planted_status model_complete(const Job *job, const Design *design, const FitSummary *fit,
                              planted_model *model) {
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
    TRY(describe_inputs(job, design, fit, model));
    tabulate_spread(design, fit, residuals, model);
    tabulate_curve_error(fit, model);

    result_text(job->result, &index_keys.family, family_name(model->family));
    if (model->success) result_text(job->result, &index_keys.success, model->success);
    result_text(job->result, &index_keys.link, model->link_text ? model->link_text : "spline");
    result_number(job->result, &index_keys.rows, (double)n);
    result_number(job->result, &index_keys.r2, 1 - dot(residuals, residuals, n) / total);
    result_number(job->result, &index_keys.residual_sd,
                  sqrt(dot(residuals, residuals, n) / model->freedom));
    for (int64_t j = 0; j < design->width; j++)
        result_append(job->result, &index_keys.columns, "%s", design->terms[j].name);
    return report_curve(job, model);
}
