#include "regression/fitting.h"

#include "base/text.h"
#include "regression/data/dependence.h"
#include "regression/priors/choice.h"
#include "regression/search/classic.h"

/* With this many rows for each parameter, an analysis that adjusts for linear terms is not shrunk
 * unless that is asked for. Shrunk confounders would leave their bias in the treatment's effect. */
enum { ADJUSTED_ROWS_PER_PARAMETER = 4 };

/* By convention, a prior is given up once a plain ridge has 20 times its evidence. */
static const double log_odds_min = -3;

bool is_linear_model(const Regression *r) {
    return text_is(r->options->link, "linear");
}

HeldOut held_out_of(const Regression *r) {
    const Validation *single = validation_of(&r->evidence, r->estimate);
    const Trial *trial =
        r->sum ? r->extension->pursuit.trials + r->extension->pursuit.chosen : NULL;
    return trial ? (HeldOut){trial->score, trial->means} : (HeldOut){single->score, single->means};
}

/* A separated level needs a ridge to predict with, however many the rows are. */
static Shrinkage choose_shrinkage(const Regression *r) {
    const Design *design = r->design;
    if (r->gaussians.count) return SHRINKAGE_RIDGE;
    if (r->options->shrinkage != SHRINKAGE_AUTO) return r->options->shrinkage;
    if ((design->linear_width > 0 || is_linear_model(r)) &&
        design->rows >= ADJUSTED_ROWS_PER_PARAMETER * (design->width + 1))
        return SHRINKAGE_NONE;
    for (int64_t j = design->linear_width; j < design->width; j++)
        if (r->supports[j] == SEPARATED &&
            design->rows >= ADJUSTED_ROWS_PER_PARAMETER * design->width)
            return SHRINKAGE_RIDGE;
    return SHRINKAGE_AUTO;
}

static planted_status check_sizes(const Regression *r) {
    const Design *design = r->design;
    const int64_t groups = group_count(&r->data.dataset.response),
                  unshrunk = r->options->shrinkage == SHRINKAGE_NONE ? design->width
                                                                     : design->linear_width;
    if (groups < FOLDS)
        return BAD_DATA(r->job->error,
                        "'%s' has %" PRId64
                        " groups, and errors need at least %d; adjust for so few "
                        "with " OPTION("linear") " and " OPTION("factors"),
                        design->groups->name, groups, FOLDS);
    if (UNPENALISED_ROWS_PER_COMPONENT * unshrunk > design->rows)
        return BAD_DATA(
            r->job->error,
            "%s leaves %" PRId64 " terms unshrunk, which need at least twice as many rows",
            unshrunk > design->linear_width ? OPTION("shrinkage none") : OPTION("linear"),
            unshrunk);
    return PLANTED_OK;
}

static planted_status estimate_by_classic(Regression *r, Classic method) {
    r->estimate = NEW(r->job->scratch, Estimate, 1);
    TRY(job_memory(r->job));
    r->task.link = r->link;
    r->estimate->task = &r->task;
    TRY(estimate_classic(&r->sample, method, r->estimate));
    r->evidence.spline = *smooth_of(r->estimate);
    return r->link ? impose_link(false, r->estimate) : PLANTED_OK;
}

static planted_status estimate_by_method(Regression *r) {
    switch (r->options->method) {
    case INDEX_AUTO:
        TRY(gather_evidence(&r->task, &r->sample, &r->evidence));
        r->estimate = choose_estimate(&r->evidence, is_linear_model(r));
        return PLANTED_OK;
    case INDEX_SIR: return estimate_by_classic(r, CLASSIC_SIR);
    case INDEX_SAVE: return estimate_by_classic(r, CLASSIC_SAVE);
    case INDEX_PHD: return estimate_by_classic(r, CLASSIC_PHD);
    case INDEX_SGD: break;
    }
    return BAD_CALL(r->job->error, OPTION("method sgd") " fits no curve");
}

static const Link *curve_link(const Regression *r) {
    return is_linear_model(r) ? NULL : r->link;
}

static planted_status try_prior(Regression *r) {
    const Sample plain = r->sample;
    TRY(r->prior ? gaussians_of_prior(r->design, &r->data, r->prior, &r->gaussians)
                 : smooth_gaussians(r->design, &r->data, &r->shape, &r->gaussians));
    TRY(adopt_prior(&r->gaussians, curve_link(r), &r->sample, &r->prior_log_odds));
    if (r->prior_log_odds < log_odds_min) r->sample = plain;
    return PLANTED_OK;
}

static planted_status fit_sample(Regression *r) {
    const Dataset *dataset = &r->data.dataset;
    r->supports = NEW(r->job->scratch, Support, dataset->width);
    r->residuals = NEW(r->job->scratch, double, dataset->response.rows);
    TRY(find_support(r->job, r->design, &dataset->response, r->supports));
    r->task = (Task){dataset,       choose_shrinkage(r), r->options->monotone,
                     curve_link(r), is_linear_model(r),  r->sample.x.guess ? &r->gaussians : NULL};
    TRY(estimate_by_method(r));
    newton_project(r->estimate->newton, r->estimate->fit.candidate.direction);
    for (int64_t i = 0; i < dataset->response.rows; i++)
        r->residuals[i] =
            pearson_residual(newton_row(r->estimate->newton, &smooth_of(r->estimate)->curve, i));
    return PLANTED_OK;
}

planted_status fit_rows(Regression *r) {
    Dataset *dataset = &r->data.dataset;
    TRY(standardise(r->job, r->design, r->family, &r->data));
    TRY(check_sizes(r));
    if (!r->design->groups && r->options->method == INDEX_AUTO)
        TRY(group_repeats(dataset, &r->repeats));
    TRY(sample_whiten(dataset, all_rows(dataset), index_columns(dataset), &r->sample));
    if (r->prior || r->options->structure == INDEX_SMOOTH) TRY(try_prior(r));
    return fit_sample(r);
}

/* The user's groups stand, and so do the errors of a linear model, which must match R's. */
planted_status allow_for_serial_rows(Regression *r) {
    Dataset *dataset = &r->data.dataset;
    if (r->options->method != INDEX_AUTO) return PLANTED_OK;
    r->serial_correlation = serial_correlation(&dataset->response, r->residuals);
    r->has_runs =
        r->serial_correlation > 0 && !dataset->response.groups.of_row && !is_linear_model(r);
    if (!r->has_runs) return PLANTED_OK;
    TRY(group_runs(dataset, runs_for(dataset->response.rows, r->serial_correlation)));
    r->sample.response = dataset->response;
    return fit_sample(r);
}
