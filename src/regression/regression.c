#include "regression/regression.h"

#include "regression/extension.h"
#include "regression/inference/structure.h"
#include "regression/model/summary.h"
#include "regression/outliers/screened_fit.h"
#include "regression/report/report.h"

/* Whitening takes time as the cube of the rank. At four times this limit, LAPACK's workspace would
 * also overflow its 32-bit size. */
enum { RANK_LIMIT = 8192 };

static void fix_sign(Estimate *e) {
    Candidate *candidate = &e->fit.candidate;
    if (!apply_sign_rule(e->task->dataset, e->coefficients)) return;
    rescale(candidate->direction, -1, e->sample.x.rank);
    curve_mirror(&candidate->smooth.curve);
    candidate->smooth.trend *= -1;
    newton_fit_curve(e->newton, candidate, false);
}

/* Where an outcome is rare, most rows have tiny residuals and the sandwich all but vanishes. So a
 * discrete family's bands trust its variance, unless the rows are grouped or weighted. */
static const Covariance *band_covariance(const Regression *r, const Assessment *a) {
    const Response *response = &r->sample.response;
    const bool trusts_family =
        family_traits(r->family).is_discrete && !response->groups.of_row && !response->weights;
    return a->robust.matrix && !trusts_family ? &a->robust : &a->modelled;
}

/* A 0/1 target often hides a curve too well for held-out rows to prefer it. Intervals for its
 * chances allow for that, unless the line was asked for. */
static const double *gaps_to_curve(const Regression *r) {
    const Design *design = r->design;
    if (!family_traits(r->family).is_binary || r->estimate != r->evidence.line ||
        is_linear_model(r))
        return NULL;
    double *gaps = NEW(r->job->scratch, double, design->rows);
    for (int64_t i = 0; gaps && i < design->rows; i++)
        gaps[i] = estimate_value(r->evidence.curve, design->x + i * design->width) -
                  estimate_value(r->estimate, design->x + i * design->width);
    return gaps;
}

/* Writes the model, in the table's own units. */
static planted_status make_model(const Regression *r, const Assessment *a, planted_model *model) {
    const Design *design = r->design;
    const Standardised *data = &r->data;
    const Estimate *e = r->estimate;
    const Validation *validation = validation_of(&r->evidence, e);
    double *slopes = NEW(r->job->scratch, double, design->width),
           *index = NEW(r->job->scratch, double, design->rows),
           *adjustments = NEW(r->job->scratch, double, design->rows);
    TRY(job_memory(r->job));
    for (int64_t j = 0; j < design->width; j++)
        slopes[j] =
            e->coefficients[j] / data->scales[j] * (j < design->linear_width ? data->y_scale : 1);
    for (int64_t i = 0; i < design->rows; i++) {
        const double *x = design->x + i * design->width;
        index[i] = estimate_index(e, x);
        adjustments[i] =
            data->y_scale * (estimate_linear_part(e, x) + offset_of(&r->sample.response, i));
    }
    model->family = r->family;
    TermSummary term = {slopes, data->centers, .curve = smooth_of(e)->curve};
    curve_rescale(&term.curve, data->y_center, data->y_scale);
    const FitSummary fit = {
        .terms = &term,
        .term_count = 1,
        .index = index,
        .freedom = total_freedom(e),
        .direction_freedom = total_freedom(e) - smooth_of(e)->freedom,
        .held_out_error = square(data->y_scale) * validation->score.mean_squared_error,
        .adjustments = adjustments,
        .gaps = gaps_to_curve(r),
        .weights = r->sample.response.weights,
        .offset_center = data->offset_center,
        .interval_freedom = error_freedom(&r->sample.response, total_freedom(e)),
        .covariance = band_covariance(r, a),
        .curve = &smooth_of(e)->curve,
        .scales = data->scales,
        .unit = data->y_scale};
    return model_complete(r->job, design, &fit, model);
}

planted_status regress(const Job *job, const IndexOptions *options, Design *design,
                       const planted_prior *prior, const Shape *shape, planted_model *model) {
    Regression r = {job,   options, options->link ? &model->terms->link : NULL, .design = design,
                    prior, *shape};
    Assessment assessment = {.verdict = INDEX_NO_SIGNAL};
    if (smaller(design->rows, design->width) > RANK_LIMIT)
        return BAD_DATA(job->error,
                        "both the rows and the columns pass the limit of %d; choose columns, or "
                        "use " OPTION("method sgd"),
                        RANK_LIMIT);
    TRY(choose_family(job, design, options->family, &r.family));
    result_list(job->result, &index_keys.stray_cells);
    TRY(options->screen ? fit_without_outliers(&r) : fit_rows(&r));
    TRY(allow_for_serial_rows(&r));
    warn_of_leaks(&r.data, design);
    if (r.link && spline_beats_link(&r.evidence.spline, r.estimate))
        result_warn(job->result,
                    "a free curve fits clearly better than this link; try without " OPTION("link"));
    TRY(extend_fit(&r));
    if (r.sum) {
        TRY(assess_sum(&r, &assessment));
        TRY(make_sum_model(&r, model));
        return report_regression(&r, &assessment);
    }
    assessment.has_tried_indices = r.extension && r.extension->has_tried_indices;
    fix_sign(r.estimate);
    TRY(options->method == INDEX_AUTO
            ? assess_fit(design, &r.evidence, r.estimate, r.supports, r.residuals, &assessment)
            : find_covariances(r.estimate, &assessment.modelled, NULL));
    TRY(make_model(&r, &assessment, model));
    return report_regression(&r, &assessment);
}
