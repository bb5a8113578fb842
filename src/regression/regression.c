#include "regression/regression.h"

#include "regression/outliers/outliers.h"
#include "regression/schemas.h"
#include "regression/search/starts.h"

/* The work grows as its cube, and LAPACK's 32-bit workspace ends at four times it. */
enum { RANK_LIMIT = 8192 };

static planted_status fit_classic(Regression *r) {
    static const Classic classics[] = {
        [INDEX_SIR] = CLASSIC_SIR, [INDEX_SAVE] = CLASSIC_SAVE, [INDEX_PHD] = CLASSIC_PHD};
    Estimate *estimate = &r->estimate;
    const Sample *s = &r->sample;
    if (2 * s->rank > s->response.rows)
        return BAD_DATA(
            r->job->error,
            "this method needs at least twice as many rows as columns; use " OPTION("method auto"));
    *estimate = (Estimate){
        .coefficients = estimate->coefficients,
        .sample = *s,
        .candidate = {NEW(r->job->scratch, double, s->rank),
                      smooth_begin(&s->response, segments_for(s->response.rows), 1e-2), 0}};
    TRY(estimate_begin(estimate));
    TRY(classic_direction(s, classics[index_options(r->job->options)->method],
                          estimate->candidate.direction));
    newton_fit_curve(estimate->newton, &estimate->candidate, true);
    sample_coefficients(s, estimate->candidate.direction, estimate->coefficients, r->design->width);
    return PLANTED_OK;
}

/* Fits the design's rows, whose numbers must be as the table has them. */
static planted_status fit_rows(Regression *r, Family family) {
    TRY(standardise(r->job, r->design, family, &r->data));
    const Dataset *dataset = &r->data.dataset;
    r->estimate.coefficients = NEW(r->job->scratch, double, dataset->width);
    r->evidence = (Evidence){NAN, NAN, NAN};
    TRY(sample_whiten(dataset, whole_dataset(dataset), &r->sample));
    return index_options(r->job->options)->method == INDEX_AUTO
               ? estimate_with_evidence(dataset, &r->sample, &r->estimate, &r->evidence)
               : fit_classic(r);
}

static double predict_table_row(const Regression *r, int64_t row) {
    double index = 0;
    for (int64_t j = 0; j < r->design->width; j++)
        index += r->estimate.coefficients[j] *
                 (term_value(&r->design->terms[j], row) - r->data.centers[j]) / r->data.scales[j];
    return r->data.y_center +
           r->data.y_scale *
               family_mean(r->data.dataset.family,
                           curve_at(&r->estimate.candidate.smooth.curve, index).value);
}

/* A wild response would steer the whole search, so the first fit does without any beyond the fence.
 * Those that it then points towards, as a steep link's own extremes, come back; and those inside
 * the fence that it residuals by far go. If either happens, the table is fitted again. */
static planted_status fit_screened(Regression *r, Family family) {
    const Job *job = r->job;
    Design *design = r->design;
    const int64_t all = design->rows;
    int64_t *rows = CLONE(job->scratch, int64_t, design->table_rows, all), missed = 0,
            kept_count = 0;
    bool *inside = NEW(job->scratch, bool, all), *fits = NEW(job->scratch, bool, all);
    TRY(job_memory(job));
    const Fence fence = fence_around(design->y, 1, all);
    for (int64_t i = 0; i < all; i++)
        inside[i] = design->y[i] >= fence.low && design->y[i] <= fence.high;
    design_keep_rows(design, inside);
    const ArenaBlock *mark = job->scratch->newest; /* the design's own memory is older */
    TRY(fit_rows(r, family));
    if (family == FAMILY_GAUSSIAN)
        TRY(flag_stray_responses(&r->data.dataset, &r->estimate, fits, &missed));

    bool changed = missed > 0;
    for (int64_t i = 0, fitted = 0; i < all; i++) {
        const double excess = column_cell(design->target, rows[i]) - fence.middle;
        const bool kept = inside[i]
                              ? missed == 0 || fits[fitted++]
                              : (predict_table_row(r, rows[i]) - fence.middle) / excess > 0.15;
        if (kept)
            rows[kept_count++] = rows[i];
        else
            report_stray(job, design, design->target, rows[i],
                         "far from what the other rows suggest");
        changed |= kept && !inside[i];
    }
    if (!changed) return PLANTED_OK;
    arena_rewind(job->scratch, mark);
    design->rows = kept_count;
    design->table_rows = rows;
    design_fill(design);
    return fit_rows(r, family);
}

/* The spline has found the direction, and the named link takes over from it. */
static planted_status impose_link(Regression *r, const Link *link) {
    Estimate *estimate = &r->estimate;
    Candidate *candidate = &estimate->candidate;
    const int64_t n = r->design->rows;
    const double free_score =
        gcv_score(candidate->smooth.deviance, candidate->smooth.freedom, 0, n);
    newton_project(estimate->newton, candidate->direction);
    smooth_adopt_link(&estimate->sample.response, estimate->newton->index, link,
                      &candidate->smooth);
    newton_descend(estimate->newton, candidate,
                   (NewtonControl){index_options(r->job->options)->method == INDEX_AUTO ? 40 : 0,
                                   1e-7, false});
    if (!isfinite(candidate->smooth.objective))
        return BAD_DATA(r->job->error,
                        "the link is undefined on these rows at every scale and shift tried");
    if (gcv_score(candidate->smooth.deviance, candidate->smooth.freedom, 0, n) >
        (1.05 + 20 / (double)n) * free_score)
        result_warn(r->job->result,
                    "a free curve fits clearly better than this link; try without " OPTION("link"));
    sample_coefficients(&estimate->sample, candidate->direction, estimate->coefficients,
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
        estimate->coefficients[j] = 0 - estimate->coefficients[j];
    rescale(estimate->candidate.direction, -1, estimate->sample.rank);
    curve_mirror(&estimate->candidate.smooth.curve);
    newton_fit_curve(estimate->newton, &estimate->candidate, false);
}

planted_status regress(const Job *job, Design *design, planted_model *model) {
    Regression r = {.job = job, .design = design};
    const bool screens = index_options(job->options)->screen;
    if (smaller(design->rows, design->width) > RANK_LIMIT)
        return BAD_DATA(job->error,
                        "both the rows and the columns pass the limit of %d; choose columns, or "
                        "use " OPTION("method sgd"),
                        RANK_LIMIT);
    TRY(choose_family(job, design, &model->family));
    result_list(job->result, &index_keys.stray_cells);
    if (screens) TRY(drop_stray_inputs(job, design));
    TRY(screens && model->family != FAMILY_BINOMIAL ? fit_screened(&r, model->family)
                                                    : fit_rows(&r, model->family));
    warn_of_leaks(&r.data, design);
    if (model->link_text) TRY(impose_link(&r, &model->link));
    fix_sign(&r);

    const Smooth *smooth = &r.estimate.candidate.smooth;
    double *slopes = NEW(job->scratch, double, design->width),
           *residuals = NEW(job->scratch, double, design->rows);
    TRY(job_memory(job));
    for (int64_t j = 0; j < design->width; j++)
        slopes[j] = r.estimate.coefficients[j] / r.data.scales[j];
    model->curve = smooth->curve;
    curve_rescale(&model->curve, r.data.y_center, r.data.y_scale);
    const Band curve_covariance = band_inverse(&smooth->factor);
    FitSummary summary = {slopes,
                          r.data.centers,
                          NEW(job->scratch, double, design->rows),
                          &smooth->curve,
                          &curve_covariance,
                          smooth->freedom,
                          r.estimate.freedom,
                          square(r.data.y_scale) * r.evidence.held_out_error};
    TRY(job_memory(job));
    for (int64_t i = 0; i < design->rows; i++) {
        summary.index[i] = estimate_index(&r.data.dataset, &r.estimate, i);
        residuals[i] = design->y[i] -
                       family_mean(model->family, curve_at(&smooth->curve, summary.index[i]).value);
    }
    TRY(model_complete(job, design, &summary, model));
    return report_regression(&r, residuals);
}
