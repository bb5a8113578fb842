#include "regression/search/estimate.h"

#include "regression/search/stepwise.h"
#include "regression/solver/named_link.h"

/* Budgets. A gain of g dispersions is a move of sqrt(g) standard errors. A line is convex and may
 * be compared with other software, so it runs on to the limit of float32. */
enum { FULL_STEPS = 40, ROUGH_STEPS = 12 };
static const double full_tolerance = 1e-2, line_tolerance = 1e-7, rough_tolerance = 0.5;

/* In a long table a rough fit may also stop at a step that moves R^2 by less than this. */
static const double rough_row_tolerance = 1e-4;

/* A ridge biases the fit, which then has no standard errors. It lowers the error of prediction by
 * about the degrees of freedom that it saves, over the rows. By convention it is kept only if that
 * is 1%, and at least two. */
static const double ridge_saving_min = 2, ridge_saving_share = 0.01;

/* Without any ridge, separated classes or a run of zero counts would drive the slopes to infinity.
 * This is a normal prior with a standard deviation of 100, far beyond any real logit. */
static const double least_precision = 1e-4;

static double least_ridge(const Sample *s) {
    return family_traits(s->response.family).is_discrete
               ? least_precision / (double)s->response.rows
               : 0;
}

static bool must_shrink(const Estimate *e) {
    const Sample *s = &e->sample;
    return e->task->shrinkage == SHRINKAGE_RIDGE ||
           (e->task->shrinkage != SHRINKAGE_NONE && s->x.rank > 1 &&
            UNPENALISED_ROWS_PER_COMPONENT * parameter_count(s) > s->response.rows);
}

bool is_worth_saving(const Sample *s, double freedom) {
    return freedom >= fmax(ridge_saving_min, ridge_saving_share * (double)s->response.rows);
}

static bool may_shrink(const Estimate *e) {
    return must_shrink(e) ||
           (e->task->shrinkage == SHRINKAGE_AUTO && e->strategy != STRATEGY_STEPWISE &&
            is_worth_saving(&e->sample, (double)(e->sample.x.rank - 1)));
}

planted_status estimate_begin(const Sample *sample, Estimate *e) {
    Arena *arena = sample->job->scratch;
    e->sample = *sample;
    e->newton = NEW(arena, Newton, 1);
    e->fit = (TunedFit){
        {.direction = NEW(arena, double, parameter_count(sample)), .ridge = least_ridge(sample)},
        .freedom = (double)(sample->x.rank - 1)};
    e->coefficients = NEW(arena, double, e->task->dataset->width);
    TRY(job_memory(sample->job));
    return newton_create(&e->sample, e->newton);
}

planted_status estimate_finish(Estimate *e) {
    const double *parameters = e->fit.candidate.direction;
    ZERO(e->coefficients, e->task->dataset->width);
    add_coefficients(&e->sample.x, parameters, e->coefficients);
    add_coefficients(&e->sample.linear, parameters + e->sample.x.rank, e->coefficients);
    return isfinite(smooth_of(e)->objective)
               ? PLANTED_OK
               : BAD_DATA(e->sample.job->error, "no curve can be fitted to these rows");
}

static RemlControl control_for(const Estimate *e, bool rough) {
    const bool is_exact = smooth_of(e)->curve.is_line && !e->is_shrunk;
    const double negligible =
        fmax(rough_tolerance, rough_row_tolerance * (double)e->sample.response.rows);
    return rough ? (RemlControl){ROUGH_STEPS, negligible, e->is_shrunk, false}
                 : (RemlControl){FULL_STEPS, is_exact ? line_tolerance : full_tolerance,
                                 e->is_shrunk, true};
}

/* A ridge that turns out to do little is taken off again. */
static planted_status complete(Estimate *e, bool rough) {
    e->is_shrunk = may_shrink(e);
    if (e->is_shrunk) {
        TRY(reml_fit(e->newton, control_for(e, true), &e->fit));
        e->is_shrunk = must_shrink(e) ||
                       is_worth_saving(&e->sample, (double)(e->sample.x.rank - 1) - e->fit.freedom);
    }
    if (!e->is_shrunk) e->fit.candidate.ridge = least_ridge(&e->sample);
    if (!rough || !e->is_shrunk) TRY(reml_fit(e->newton, control_for(e, rough), &e->fit));
    return estimate_finish(e);
}

/* The effects carry over, because every sample of the same rows whitens them alike. */
static planted_status begin_at_baseline(const Baseline *b, const Sample *s, Estimate *e) {
    TRY(estimate_begin(s, e));
    COPY(e->fit.candidate.direction + s->x.rank, b->candidate.direction + b->sample.x.rank,
         s->linear.rank);
    return PLANTED_OK;
}

planted_status estimate_baseline(const Baseline *b, Estimate *e) {
    TRY(begin_at_baseline(b, &b->sample, e));
    e->fit.candidate.smooth = b->candidate.smooth;
    return estimate_finish(e);
}

planted_status estimate_line(const Baseline *b, bool rough, Estimate *e) {
    e->strategy = STRATEGY_LINE;
    TRY(begin_at_baseline(b, &b->sample, e));
    reml_begin_linear(&e->sample, b->scores, may_shrink(e), &e->fit);
    e->fit.candidate.ridge *= b->information;
    e->fit.candidate.smooth = b->candidate.smooth;
    return complete(e, rough);
}

static void copy_fit(const Estimate *from, Estimate *to) {
    double *direction = to->fit.candidate.direction;
    to->fit = from->fit;
    to->fit.candidate.direction =
        COPY(direction, from->fit.candidate.direction, parameter_count(&to->sample));
}

planted_status estimate_bent(const Estimate *line, bool rough, Estimate *e) {
    Smooth *smooth = &e->fit.candidate.smooth;
    e->strategy = STRATEGY_BENT;
    TRY(estimate_begin(&line->sample, e));
    copy_fit(line, e);
    if (e->task->is_monotone) smooth->trend = smooth->curve.coefficients[CURVE_GAIN] < 0 ? -1 : 1;
    smooth_loosen(&e->sample.response, smooth);
    return complete(e, rough);
}

/* The start is a fit of the working response, whose penalty is for rows of unit information. */
static planted_status complete_from(const Baseline *b, double penalty, bool rough, Estimate *e) {
    Candidate *candidate = &e->fit.candidate;
    candidate->smooth = smooth_begin_tuned(&e->sample.response);
    if (penalty > 0) candidate->smooth.penalty = penalty * b->information;
    if (e->task->is_monotone) {
        double *moment = e->newton->step;
        sample_moment(&e->sample, b->scores, 0, moment);
        candidate->smooth.trend = dot(moment, candidate->direction, e->sample.x.rank) < 0 ? -1 : 1;
    }
    e->fit.freedom = fmin(e->fit.freedom, (double)e->sample.response.rows / 3);
    e->fit.freedom_is_bound = e->sample.x.guess != NULL;
    return complete(e, rough);
}

planted_status estimate_from(const Baseline *b, const Candidate *start, bool rough, Estimate *e) {
    e->strategy = STRATEGY_SEARCH;
    TRY(begin_at_baseline(b, &b->sample, e));
    COPY(e->fit.candidate.direction, start->direction, e->sample.x.rank);
    return complete_from(b, start->smooth.penalty, rough, e);
}

planted_status estimate_stepwise(const Baseline *b, bool rough, Estimate *e) {
    const Dataset *dataset = e->task->dataset;
    double *coefficients = NEW(dataset->job->scratch, double, dataset->width);
    Subset chosen;
    Sample sample;
    e->strategy = STRATEGY_STEPWISE;
    TRY(job_memory(dataset->job));
    TRY(select_columns(dataset, &b->working, &chosen, coefficients));
    TRY(sample_whiten(dataset, b->sample.rows, chosen, &sample));
    TRY(begin_at_baseline(b, &sample, e));
    direction_of(&sample.x, coefficients, e->fit.candidate.direction);
    return complete_from(b, 0, rough, e);
}

planted_status estimate_again(const Estimate *whole, const Sample *part, Estimate *e) {
    *e = (Estimate){whole->task, whole->strategy, .is_shrunk = whole->is_shrunk};
    TRY(estimate_begin(part, e));
    copy_fit(whole, e);
    TRY(reml_fit(e->newton, control_for(e, true), &e->fit));
    return estimate_finish(e);
}

planted_status impose_link(bool turns, Estimate *e) {
    Candidate *candidate = &e->fit.candidate;
    newton_project(e->newton, candidate->direction);
    smooth_adopt_link(&e->newton->response, e->newton->index, e->task->link, &candidate->smooth);
    if (!isfinite(candidate->smooth.objective))
        return BAD_DATA(e->sample.job->error,
                        "the link is undefined on these rows at every scale and shift tried");
    TRY(reml_fit(e->newton, turns ? control_for(e, false) : (RemlControl){0}, &e->fit));
    return estimate_finish(e);
}

bool apply_sign_rule(const Dataset *dataset, double *coefficients) {
    double largest = 0;
    for (int64_t j = dataset->linear_width; j < dataset->width; j++)
        if (fabs(coefficients[j]) > fabs(largest)) largest = coefficients[j];
    for (int64_t j = dataset->linear_width; largest <= 0 && j < dataset->width; j++)
        coefficients[j] = 0 - coefficients[j]; /* never a negative zero */
    return largest <= 0;
}
