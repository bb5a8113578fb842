#include "regression/model/summary.h"

#include "regression/inference/held_out.h"
#include "regression/schemas.h"

/* The curve is reported at enough points for a smooth picture, with a 95% normal band. */
enum { CURVE_POINTS = 201 };
static const double band_quantile = 1.96;

/* The noise near an index is estimated from at least 40 rows, which gives its standard deviation to
 * 1 / sqrt(2 x 40) = 11%. The window grows as the root of the rows, so that it gets both more
 * precise and more local. The overall variance counts as 8 more rows. bench/table_calibration.py
 * measures the coverage that results. */
enum { WINDOW_ROWS_MIN = 40, WINDOW_ROWS_PER_ROOT = 4, PRIOR_ROWS = 8 };

/* The rows nearest to each grid point, and their sum of squares. */
typedef struct {
    double rows, squares;
} Bin;

static void add_to_bin(const planted_model *model, double index, double value, Bin *bins) {
    Bin *bin = &bins[lround(model_grid_place(&model->terms->curve, index))];
    bin->rows++;
    bin->squares += square(value);
}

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
static void tabulate_spread(const FitSummary *fit, const double *fitted, const double *residuals,
                            int64_t rows, double held_out_ratio, planted_model *model) {
    const double n = (double)rows, wanted = fmax(WINDOW_ROWS_MIN, WINDOW_ROWS_PER_ROOT * sqrt(n));
    Bin bins[MODEL_GRID] = {{0}};
    double overall = 0;
    for (int64_t i = 0; i < rows; i++) {
        const double unit = model_is_extended(model) ? family_spread(model->family, fitted[i]) : 1;
        add_to_bin(model, fit->index[i], residuals[i] / unit, bins);
        overall += square(residuals[i] / unit) / n;
    }
    /* Errors on new rows are larger than residuals: by the factor of Akaike's final prediction
     * error, or by what cross-validation measured. Prediction adds the curve's own error. */
    const double inflation = fmax((n + fit->direction_freedom) / fmax(1, n - fit->freedom),
                                  isfinite(held_out_ratio) ? held_out_ratio : 0);
    for (int at = 0; at < MODEL_GRID; at++) {
        const Bin window = window_around(bins, at, wanted);
        const double local = window.squares / window.rows,
                     weight = window.rows / (window.rows + PRIOR_ROWS);
        model->spread[at] = sqrt(inflation * pow(local, weight) * pow(overall, 1 - weight));
    }
}

static void tabulate_bias(const FitSummary *fit, int64_t rows, planted_model *model) {
    Bin bins[MODEL_GRID] = {{0}};
    for (int64_t i = 0; i < rows; i++)
        add_to_bin(model, fit->index[i], fit->gaps[i], bins);
    for (int at = 0; at < MODEL_GRID; at++) {
        const Bin window = window_around(bins, at, 1);
        model->bias[at] = sqrt(window.squares / window.rows);
    }
}

/* An interval for a chance takes in the errors of the direction and of the linear terms. One for a
 * new response has them in its spread. */
static double curve_error(const FitSummary *fit, double index, bool with_columns) {
    if (!fit->covariance) return 0;
    const Covariance *c = fit->covariance;
    const CurvePoint point = curve_at(fit->curve, index);
    return fit->unit *
           sqrt(curve_variance(c, &point) +
                (with_columns ? fmax(0, square(point.slope) * c->squared_angle + c->linear_variance)
                              : 0));
}

static void tabulate_curve_error(const FitSummary *fit, planted_model *model) {
    const Curve *curve = &model->terms->curve;
    for (int at = 0; at < MODEL_GRID; at++)
        model->curve_error[at] =
            curve_error(fit, curve->low + (curve->high - curve->low) * at / (MODEL_GRID - 1),
                        family_traits(model->family).is_binary);
}

static planted_status report_curve(const Job *job, const FitSummary *fit,
                                   const planted_model *model) {
    const ModelTerm *term = model->terms;
    double *rows =
        result_new_matrix(job->result, &index_keys.curve, PLANTED_FLOAT64, 4, CURVE_POINTS);
    TRY(job_memory(job));
    for (int at = 0; at < CURVE_POINTS; at++) {
        const double index = term->curve.seen_low + (term->curve.seen_high - term->curve.seen_low) *
                                                        at / (CURVE_POINTS - 1),
                     value = term_at(term, index),
                     half_width = band_quantile * curve_error(fit, index, false);
        rows[at] = index;
        rows[CURVE_POINTS + at] = family_mean(model->family, value);
        rows[2 * CURVE_POINTS + at] = family_mean(model->family, value - half_width);
        rows[3 * CURVE_POINTS + at] = family_mean(model->family, value + half_width);
    }
    return PLANTED_OK;
}

/* A response as it would have been with the mean of the linear terms and the offset. A 0 or a 1
 * stays as it is. */
static double adjusted_response(Family family, double y, double adjustment) {
    const FamilyTraits traits = family_traits(family);
    return traits.is_binary ? y : traits.is_least_squares ? y - adjustment : y * exp(-adjustment);
}

planted_status model_complete(const Job *job, const Design *design, const FitSummary *fit,
                              planted_model *model) {
    const int64_t n = design->rows;
    const Term target = {.column = design->target, .level = design->success_level};
    ModelTerm *term = model->terms;
    double *fitted = result_new_vector(job->result, &index_keys.fitted, n),
           *residuals = result_new_vector(job->result, &index_keys.residuals, n),
           *adjusted = result_new_vector(job->result, &index_keys.adjusted_target, n),
           *y = NEW(job->scratch, double, n);
    result_vector(job->result, &index_keys.index, fit->index, n);
    TRY(describe_terms(job, design, fit, model));

    for (int64_t i = 0; i < n; i++) {
        const double adjustment = fit->adjustments ? fit->adjustments[i] : 0;
        y[i] = term_value(&target, design->table_rows[i]);
        fitted[i] = family_mean(model->family, term_at(term, fit->index[i]) + adjustment);
        residuals[i] = y[i] - fitted[i];
        adjusted[i] = adjusted_response(model->family, y[i], adjustment);
    }
    const Score score =
        score_means(&(Response){y, n, FAMILY_GAUSSIAN, .weights = fit->weights}, fitted);
    const double left = fmax(1, (double)n - fit->freedom);

    model->freedom = fit->interval_freedom > 0 ? fit->interval_freedom : left;
    tabulate_spread(fit, fitted, residuals, n, fit->held_out_error / score.mean_squared_error,
                    model);
    tabulate_curve_error(fit, model);
    if (fit->gaps) tabulate_bias(fit, n, model);

    result_text(job->result, &index_keys.family, family_name(model->family));
    if (model->success) result_text(job->result, &index_keys.success, model->success);
    result_text(job->result, &index_keys.link, term->link_text ? term->link_text : "spline");
    result_number(job->result, &index_keys.rows, (double)n);
    result_number(job->result, &index_keys.r2, score.r2);
    result_number(job->result, &index_keys.residual_sd,
                  sqrt(score.mean_squared_error * (double)n / left));
    for (int64_t j = design->linear_width; j < design->width; j++)
        result_append(job->result, &index_keys.columns, "%s", design->terms[j].name);
    return report_curve(job, fit, model);
}
