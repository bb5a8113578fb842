/* bench/table_calibration.py measures the rate of each false verdict, and the coverage of intervals
 * on both sides of the limits on rows and on the angle. */
#include "regression/inference/verdict.h"

#include "regression/inference/signal.h"
#include "regression/inference/structure.h"
#include "special/tails.h"

/* Stricter than the test of a signal, by convention: both tests of structure are approximate, and
 * either one sends the user to a more complex model. */
static const double structure_level = 0.01;

/* Without noise, the residuals are the spline's own error, as at a kink. As a precaution, no second
 * index is claimed once the first explains this much, when one could add next to nothing. */
static const double complete_r2 = 0.999;

/* A misclassified row adds at least 2 log 2 = 1.4 to the deviance. So a deviance under 2 for each
 * parameter of a linear fit means fewer than 1.5 such rows for each: the classes are nearly
 * separated. */
static const double separated_deviance = 2;

/* The sandwich is a large-sample formula, so this is a precaution: with normal inputs and noise,
 * intervals still cover below it. The message spells the number out. */
enum { ROWS_PER_PARAMETER_MIN = 4 };

/* The delta method treats the sphere as flat. This is a typical error of 31 degrees, at which the
 * tangent is already 11% longer than the arc. It is a convention: coverage is near 90% on both
 * sides of it. */
static const double squared_angle_max = 0.3;

/* With fewer effective rows than a dozen, 95% intervals were measured to cover about 90%. A short
 * table always has few effective rows, and Student's t allows for it, so they must also be under a
 * fortieth of all. An error under 2 degrees is not worth the warning. */
static const double few_rows = 12, few_rows_divisor = 40, negligible_squared_angle = 1e-3;

/* Errors are widened only on clear evidence, so that a sound fit seldom loses any precision. */
static const double widening_level = 0.005;

Estimate *choose_estimate(const Evidence *e, bool is_linear) {
    const Task *task = e->line->task;
    /* Without a signal, a line keeps the linear terms' errors valid. */
    const bool needs_line = !(e->p_value < SIGNAL_LEVEL) && task->dataset->linear_width > 0;
    if (is_linear) return e->line;
    return task->link || task->shrinkage == SHRINKAGE_SELECTION || (e->curve_helps && !needs_line)
               ? e->curve
               : e->line;
}

bool needs_further_index(const Assessment *a, double deviance, const Evidence *e) {
    return a->second_index_p_value < structure_level &&
           1 - deviance / e->baseline.candidate.smooth.deviance < complete_r2;
}

static planted_status decide_verdict(const Evidence *e, const Estimate *estimate,
                                     const double *residuals, Assessment *a) {
    if (!(e->p_value < SIGNAL_LEVEL)) return PLANTED_OK;
    a->linearity_p_value = e->linearity_p_value;
    TRY(test_second_index(estimate, residuals, &a->second_index_p_value));
    const bool is_curved = a->linearity_p_value < structure_level;
    a->curve_fails_held_out = is_curved && !e->curve_helps;
    /* A line's residuals hold any curve that it was not allowed. */
    const bool hides_curve = is_curved && e->curve_helps && estimate == e->line;
    if (needs_further_index(a, smooth_of(estimate)->deviance, e) && !hides_curve &&
        !a->has_tried_indices)
        a->verdict = INDEX_NEEDS_MORE_INDICES;
    else
        a->verdict = is_curved && e->curve_helps ? INDEX_FOUND : INDEX_LINEAR_IS_ENOUGH;
    return PLANTED_OK;
}

const char *reason_to_withhold_all(const FitSize *fit) {
    const Sample *s = fit->sample;
    const bool has_rows = (double)s->response.rows >= ROWS_PER_PARAMETER_MIN * fit->freedom,
               is_full_rank = parameter_count(s) == fit->width,
               could_be_plain =
                   is_full_rank &&
                   s->response.rows >= ROWS_PER_PARAMETER_MIN * (parameter_count(s) + LINE_FREEDOM);
    if (fit->is_selected) return "the columns were chosen on these same rows";
    if (s->x.guess) return "the prior pulls the direction its own way, so it is biased";
    if (fit->is_shrunk)
        return could_be_plain
                   ? "the coefficients were shrunk to predict better, so they are biased; "
                     "use " OPTION("shrinkage none") " for intervals"
                   : "the coefficients were shrunk, which the few rows call for, so they are "
                     "biased";
    if (!is_full_rank) return "the columns are collinear";
    if (!has_rows) return "there are fewer than four rows for each parameter";
    if (family_traits(s->response.family).is_binary && !s->response.weights &&
        fit->deviance < separated_deviance * fit->linear_freedom)
        return "the two classes are all but perfectly separated";
    return NULL;
}

static const char *reason_for_direction(const Design *design, const Estimate *e,
                                        const Support *supports, const Term *splitting) {
    Arena *arena = e->sample.job->scratch;
    for (int64_t j = design->linear_width; j < design->width; j++)
        if (supports[j] == SEPARATED)
            return arena_print(arena, "the best weight for '%s' is infinite",
                               design->terms[j].name);
    return splitting ? arena_print(arena,
                                   "'%s' splits the index into clumps, so its weight is arbitrary; "
                                   "take it out of the index with " OPTION("linear"),
                                   splitting->column->name)
                     : NULL;
}

/* The sandwich sees only the optimum that it sits in. If the model is wrong there may be several,
 * and then the folds scatter more than it allows. That scatter has about two degrees of freedom for
 * each fold, since a few directions hold most of the error. */
static planted_status widen_by_folds(const Validation *validation, const Estimate *e,
                                     Assessment *a) {
    Covariance *c = &a->robust;
    const double freedom = validation->folds * fmin(2, (double)e->sample.x.rank - 1);
    double squared_angle = 0;
    if (!c->matrix || smooth_of(e)->curve.is_line || freedom == 0) return PLANTED_OK;
    TRY(jackknife_angle(validation, e, &squared_angle));
    const double ratio = squared_angle / c->squared_angle;
    if (squared_angle < negligible_squared_angle ||
        !(chi_squared_tail(freedom * ratio, freedom) < widening_level))
        return PLANTED_OK;
    rescale(c->matrix, ratio, c->size * c->size);
    c->squared_angle = squared_angle;
    a->widening = sqrt(ratio);
    return PLANTED_OK;
}

planted_status assess_fit(const Design *design, const Evidence *evidence, const Estimate *e,
                          const Support *supports, const double *residuals, Assessment *a) {
    const Response *response = &e->sample.response;
    const Term *splitting = NULL;
    *a = (Assessment){INDEX_NO_SIGNAL, .linearity_p_value = NAN, .second_index_p_value = NAN,
                      .has_tried_indices = a->has_tried_indices,
                      .freedom = error_freedom(response, total_freedom(e))};
    TRY(decide_verdict(evidence, e, residuals, a));
    TRY(find_splitting_term(design, e, &splitting));
    a->linear_withheld = reason_to_withhold_all(
        &(FitSize){&e->sample, design->width, total_freedom(e),
                   total_freedom(e) - smooth_of(e)->freedom + LINE_FREEDOM, smooth_of(e)->deviance,
                   e->is_shrunk, e->strategy == STRATEGY_STEPWISE});
    TRY(find_covariances(e, &a->modelled, a->linear_withheld ? NULL : &a->robust));
    if (!a->linear_withheld && !a->robust.matrix) a->linear_withheld = "the fit is not identified";

    TRY(widen_by_folds(validation_of(evidence, e), e, a));

    /* A line is linear in its coefficients, so their errors hold wherever its direction lies. */
    const char *unsure = a->verdict == INDEX_NO_SIGNAL
                             ? "with no signal there is no direction to be uncertain about"
                         : a->linear_withheld ? a->linear_withheld
                         : a->robust.squared_angle > squared_angle_max
                             ? "the direction is too uncertain for a normal approximation"
                             : NULL;
    a->marginal_withheld = smooth_of(e)->curve.is_line ? a->linear_withheld : unsure;
    a->direction_withheld = unsure ? unsure : reason_for_direction(design, e, supports, splitting);
    a->rests_on_few_rows = !a->marginal_withheld &&
                           a->robust.squared_angle > negligible_squared_angle &&
                           a->robust.effective_groups <
                               fmin(few_rows, (double)group_count(response) / few_rows_divisor);
    return job_memory(e->sample.job);
}
