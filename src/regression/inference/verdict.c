/* bench/table_calibration.py measures the rate of each false verdict, and the coverage of intervals
 * on both sides of the limits on rows and on the angle. */
#include "regression/inference/verdict.h"

#include "regression/inference/structure.h"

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

static planted_status decide_verdict(const Estimate *estimate, const Evidence *evidence,
                                     const double *residuals, double r2, Assessment *a) {
    if (!(evidence->p_value < SIGNAL_LEVEL)) return PLANTED_OK;
    TRY(test_linearity(estimate, evidence, &a->linearity_p_value));
    TRY(test_second_index(estimate, residuals, &a->second_index_p_value));
    if (a->second_index_p_value < structure_level && r2 < complete_r2)
        a->verdict = INDEX_NEEDS_MORE_INDICES;
    else
        a->verdict = a->linearity_p_value > structure_level ? INDEX_LINEAR_IS_ENOUGH : INDEX_FOUND;
    return PLANTED_OK;
}

/* Why standard errors would mislead, as far as can be told before computing them; or NULL. */
static const char *reason_to_withhold(const Estimate *e, IndexVerdict verdict) {
    const Sample *s = &e->sample;
    const Smooth *smooth = &e->candidate.smooth;
    if (verdict == INDEX_NO_SIGNAL)
        return "with no signal there is no direction to be uncertain about";
    if (e->strategy == STRATEGY_STEPWISE) return "the columns were chosen on these same rows";
    if (e->candidate.ridge > 0)
        return "the coefficients were shrunk, which the few rows or the collinear columns call "
               "for, so they are biased";
    if (s->rank < s->subset.column_count) return "the columns are collinear";
    if ((double)s->response.rows < ROWS_PER_PARAMETER_MIN * (e->freedom + smooth->freedom))
        return "there are fewer than four rows for each parameter";
    if (family_traits(s->response.family).is_binary &&
        smooth->deviance < separated_deviance * (e->freedom + LINE_FREEDOM))
        return "the two classes are all but perfectly separated";
    return NULL;
}

planted_status assess_fit(const Estimate *estimate, const Evidence *evidence,
                          const double *residuals, double r2, Assessment *a) {
    *a = (Assessment){INDEX_NO_SIGNAL, .linearity_p_value = NAN, .second_index_p_value = NAN};
    TRY(decide_verdict(estimate, evidence, residuals, r2, a));
    a->withheld = reason_to_withhold(estimate, a->verdict);
    if (a->withheld) return PLANTED_OK;
    Covariance covariance;
    TRY(direction_covariance(estimate, &covariance));
    if (!covariance.matrix || covariance.squared_angle > squared_angle_max) {
        a->withheld = "the direction is too uncertain for a normal approximation";
        return PLANTED_OK;
    }
    const double rows = (double)estimate->sample.response.rows;
    a->covariance = covariance.matrix;
    a->rests_on_few_rows = covariance.effective_rows < fmin(few_rows, rows / few_rows_divisor) &&
                           covariance.squared_angle > negligible_squared_angle;
    return PLANTED_OK;
}
