#include "regression/regression.h"

#include "regression/model/summary.h"
#include "regression/outliers/fence.h"
#include "regression/outliers/outliers.h"
#include "regression/report.h"
#include "regression/search/classic.h"
#include "regression/solver/named_link.h"

/* Whitening takes time as the cube of the rank. At four times this limit, LAPACK's workspace would
 * also overflow its 32-bit size. */
enum { RANK_LIMIT = 8192 };

/* An excluded response is restored if its prediction lies this share of the way from the median to
 * it. A typing error's prediction is an ordinary value, and the fence is about 15 standard
 * deviations out, so this asks for one beyond 2. It cannot ask for much more, because the first fit
 * is flat beyond the rows that it saw. */
static const double restoring_share = 0.15;

/* A budget, which is generous because this descent runs only once. */
static const NewtonControl named_link_descent = {40, 1e-7, false};

/* The spline beats a named link clearly if the ratio of their GCV scores passes 1 + margin +
 * chance / rows. The margin is a convention for a gain that matters. A spline's gain by chance is a
 * chi-squared over the rows, and 20 is about the 99.9th percentile for five spare degrees of
 * freedom. */
static const double link_margin = 0.05, link_chance = 20;

static planted_status estimate_by_method(Regression *r) {
    switch (r->method) {
    case INDEX_AUTO:
        return estimate_with_evidence(&r->data.dataset, &r->sample, &r->estimate, &r->evidence);
    case INDEX_SIR: return estimate_classic(&r->sample, CLASSIC_SIR, &r->estimate);
    case INDEX_SAVE: return estimate_classic(&r->sample, CLASSIC_SAVE, &r->estimate);
    case INDEX_PHD: return estimate_classic(&r->sample, CLASSIC_PHD, &r->estimate);
    case INDEX_SGD: break;
    }
    return BAD_CALL(r->job->error, OPTION("method sgd") " fits no curve");
}

/* Standardises the design in place, so it must be filled afresh before a second call. */
static planted_status fit_rows(Regression *r) {
    TRY(standardise(r->job, r->design, r->family, &r->data));
    const Dataset *dataset = &r->data.dataset;
    r->estimate.coefficients = NEW(r->job->scratch, double, dataset->width);
    r->evidence = (Evidence){NAN, NAN, NAN};
    TRY(sample_whiten(dataset, whole_dataset(dataset), &r->sample));
    return estimate_by_method(r);
}

/* Whether the fit, which did not see this row, predicts its response to be extreme too. */
static bool predicts_extreme(const Regression *r, int64_t table_row, double median) {
    double index = 0;
    for (int64_t j = 0; j < r->design->width; j++)
        index += r->estimate.coefficients[j] *
                 (term_value(&r->design->terms[j], table_row) - r->data.centers[j]) /
                 r->data.scales[j];
    const double value = curve_at(&r->estimate.candidate.smooth.curve, index).value,
                 prediction = r->data.y_center + r->data.y_scale * family_mean(r->family, value);
    return (prediction - median) / (column_cell(r->design->target, table_row) - median) >
           restoring_share;
}

/* An extreme response would steer the whole search, so the first fit excludes those beyond the
 * fence. An excluded row is restored if that fit predicts it to be extreme, as under a steep link.
 * A fitted row is dropped if its residual is outlying. After either change the table is fitted
 * again. */
static planted_status fit_screened(Regression *r, OutlierLog *log) {
    const Job *job = r->job;
    Design *design = r->design;
    const int64_t all = design->rows;
    int64_t *rows = CLONE(job->scratch, int64_t, design->table_rows, all), kept_count = 0;
    bool *inside = NEW(job->scratch, bool, all), *outlying = NEW(job->scratch, bool, all);
    TRY(job_memory(job));
    const Fence fence = fence_around(design->y, 1, all);
    for (int64_t i = 0; i < all; i++)
        inside[i] = design->y[i] >= fence.low && design->y[i] <= fence.high;
    design_keep_rows(design, inside);
    const ArenaBlock *mark = job->scratch->newest; /* the design's own memory is older */
    TRY(fit_rows(r));
    if (family_traits(r->family).is_least_squares)
        TRY(flag_outlying_responses(&r->data.dataset, &r->estimate, outlying));

    bool changed = false;
    for (int64_t i = 0, fitted = 0; i < all; i++) {
        const bool kept =
            inside[i] ? !outlying[fitted++] : predicts_extreme(r, rows[i], fence.median);
        if (kept)
            rows[kept_count++] = rows[i];
        else
            report_outlier(log, design, design->target, rows[i],
                           "far from what the other rows suggest");
        changed |= kept != inside[i];
    }
    if (!changed) return PLANTED_OK;
    arena_rewind(job->scratch, mark);
    design->rows = kept_count;
    design->table_rows = rows;
    design_fill(design);
    return fit_rows(r);
}

static planted_status fit_without_outliers(Regression *r) {
    OutlierLog log = {r->job, 0};
    TRY(drop_outlying_inputs(&log, r->design));
    return family_traits(r->family).is_binary ? fit_rows(r) : fit_screened(r, &log);
}

/* Replaces the spline by a named link. A classical method keeps its own direction. */
static planted_status impose_link(Regression *r, const Link *link) {
    Estimate *estimate = &r->estimate;
    Smooth *smooth = &estimate->candidate.smooth;
    const int64_t n = r->design->rows;
    const double spline_score = gcv_score(smooth->deviance, smooth->freedom, 0, n);
    NewtonControl descent = named_link_descent;
    if (r->method != INDEX_AUTO) descent.max_steps = 0;
    newton_project(estimate->newton, estimate->candidate.direction);
    smooth_adopt_link(&estimate->sample.response, estimate->newton->index, link, smooth);
    newton_descend(estimate->newton, &estimate->candidate, descent);
    if (!isfinite(smooth->objective))
        return BAD_DATA(r->job->error,
                        "the link is undefined on these rows at every scale and shift tried");
    if (gcv_score(smooth->deviance, smooth->freedom, 0, n) >
        (1 + link_margin + link_chance / (double)n) * spline_score)
        result_warn(r->job->result,
                    "a free curve fits clearly better than this link; try without " OPTION("link"));
    sample_coefficients(&estimate->sample, estimate->candidate.direction, estimate->coefficients,
                        r->design->width);
    return PLANTED_OK;
}

/* The sign rule: the coefficient that is largest per standard deviation is positive. */
static void fix_sign(Regression *r) {
    Estimate *estimate = &r->estimate;
    double largest = 0;
    for (int64_t j = 0; j < r->design->width; j++)
        if (fabs(estimate->coefficients[j]) > fabs(largest)) largest = estimate->coefficients[j];
    if (largest > 0) return;
    for (int64_t j = 0; j < r->design->width; j++)
        estimate->coefficients[j] = 0 - estimate->coefficients[j]; /* never a negative zero */
    rescale(estimate->candidate.direction, -1, estimate->sample.rank);
    curve_mirror(&estimate->candidate.smooth.curve);
    newton_fit_curve(estimate->newton, &estimate->candidate, false);
}

/* Writes the model, in the table's own units. `index` holds each row's. */
static planted_status make_model(const Regression *r, const double *index, planted_model *model,
                                 double *r2) {
    const Smooth *smooth = &r->estimate.candidate.smooth;
    const Band curve_covariance = band_inverse(&smooth->factor);
    double *slopes = NEW(r->job->scratch, double, r->design->width);
    TRY(job_memory(r->job));
    for (int64_t j = 0; j < r->design->width; j++)
        slopes[j] = r->estimate.coefficients[j] / r->data.scales[j];
    model->family = r->family;
    model->curve = smooth->curve;
    curve_rescale(&model->curve, r->data.y_center, r->data.y_scale);
    const FitSummary fit = {.slopes = slopes,
                            .centers = r->data.centers,
                            .index = index,
                            .curve = &smooth->curve,
                            .curve_covariance = &curve_covariance,
                            .curve_freedom = smooth->freedom,
                            .direction_freedom = r->estimate.freedom,
                            .held_out_error = square(r->data.y_scale) * r->evidence.held_out_error};
    return model_complete(r->job, r->design, &fit, model, r2);
}

static planted_status conclude(const Regression *r, planted_model *model) {
    const Dataset *dataset = &r->data.dataset;
    double *index = NEW(r->job->scratch, double, dataset->rows),
           *residuals = NEW(r->job->scratch, double, dataset->rows), r2 = NAN;
    TRY(job_memory(r->job));
    for (int64_t i = 0; i < dataset->rows; i++) {
        index[i] = estimate_index(dataset, &r->estimate, i);
        const double value = curve_at(&r->estimate.candidate.smooth.curve, index[i]).value;
        residuals[i] = dataset->y[i] - family_mean(r->family, value);
    }
    TRY(make_model(r, index, model, &r2));
    if (r->method != INDEX_AUTO) return report_regression(r, NULL);
    Assessment assessment;
    TRY(assess_fit(&r->estimate, &r->evidence, residuals, r2, &assessment));
    return report_regression(r, &assessment);
}

planted_status regress(const Job *job, const IndexOptions *options, Design *design,
                       planted_model *model) {
    Regression r = {.job = job, .method = options->method, .design = design};
    if (smaller(design->rows, design->width) > RANK_LIMIT)
        return BAD_DATA(job->error,
                        "both the rows and the columns pass the limit of %d; choose columns, or "
                        "use " OPTION("method sgd"),
                        RANK_LIMIT);
    TRY(choose_family(job, design, options->family, &r.family));
    result_list(job->result, &index_keys.stray_cells);
    TRY(options->screen ? fit_without_outliers(&r) : fit_rows(&r));
    warn_of_leaks(&r.data, design);
    if (model->link_text) TRY(impose_link(&r, &model->link));
    fix_sign(&r);
    return conclude(&r, model);
}
