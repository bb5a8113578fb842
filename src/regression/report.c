#include "regression/inference/standard_errors.h"
#include "regression/regression.h"
#include "regression/schemas.h"
#include "special/tails.h"

static const double significance = 0.05, structure_significance = 0.01;

static const char *finding(const Regression *r, IndexVerdict verdict) {
    const double p_floor = 1e-4; /* the test's tail is an approximation, untested beyond this */
    Arena *arena = r->job->scratch;
    const char *target = r->design->target->name;
    const NumberText p = p_value_text(r->evidence.p_value, p_floor);
    switch (verdict) {
    case INDEX_FOUND:
        return arena_print(arena, "Found a direction that explains %s, through a curved link (%s)",
                           target, p.text);
    case INDEX_LINEAR_IS_ENOUGH:
        return arena_print(
            arena, "A %s model is enough for %s (%s): a curved link adds nothing clear",
            r->data.dataset.family == FAMILY_GAUSSIAN ? "linear" : "generalised linear", target,
            p.text);
    case INDEX_NEEDS_MORE_INDICES:
        return arena_print(
            arena, "One direction explains part of %s (%s), but the residuals show a second",
            target, p.text);
    default:
        return arena_print(
            arena,
            "No signal: the columns do not explain %s (%s), and this direction is not a finding",
            target, p.text);
    }
}

static planted_status decide_verdict(const Regression *r, const double *residuals,
                                     IndexVerdict *verdict) {
    planted_result *result = r->job->result;
    double straight = NAN, single = NAN;
    *verdict = INDEX_NO_SIGNAL;
    if (r->evidence.p_value < significance) {
        TRY(test_linearity(&r->estimate, &r->evidence, &straight));
        TRY(test_second_index(&r->estimate, residuals, &single));
        /* A spline cannot follow an exact kink, which would pass for structure where there is no
         * noise. */
        bool matters = number_in(result, &index_keys.r2) < 0.999;
        *verdict = single < structure_significance && matters ? INDEX_NEEDS_MORE_INDICES
                   : straight > structure_significance        ? INDEX_LINEAR_IS_ENOUGH
                                                              : INDEX_FOUND;
    } else {
        result_warn(
            result,
            "the columns show no relation to '%s' (p = %.2g), so the direction is not a finding",
            r->design->target->name, r->evidence.p_value);
    }
    result_text(result, &index_keys.verdict, choice_name(CHOICES(INDEX_VERDICTS), *verdict));
    result_sentence(result, &index_keys.finding, r->job->options->spelling, finding(r, *verdict));
    result_number(result, &index_keys.p_value, r->evidence.p_value);
    result_number(result, &index_keys.linearity_p_value, straight);
    result_number(result, &index_keys.second_index_p_value, single);
    result_number(result, &index_keys.r2_held_out, r->evidence.held_out_r2);
    return PLANTED_OK;
}

/* Why standard errors would mislead, or NULL. */
static const char *reason_to_withhold(const Regression *r, IndexVerdict verdict) {
    const Estimate *e = &r->estimate;
    if (verdict == INDEX_NO_SIGNAL)
        return "with no signal there is no direction to be uncertain about";
    if (e->strategy == STRATEGY_STEPWISE) return "the columns were chosen on these same rows";
    if (e->candidate.ridge > 0)
        return "the coefficients were shrunk, which the few rows or the collinear columns call "
               "for, so they are biased";
    if (e->sample.rank < r->design->width) return "the columns are collinear";
    if ((double)r->design->rows < 4 * (e->freedom + e->candidate.smooth.freedom))
        return "there are fewer than four rows for each parameter";
    if (r->data.dataset.family == FAMILY_BINOMIAL &&
        e->candidate.smooth.deviance < 2 * (e->freedom + 2))
        return "the two classes are all but perfectly separated";
    return NULL;
}

static planted_status find_covariance(const Regression *r, IndexVerdict verdict,
                                      double **covariance) {
    const char *reason = reason_to_withhold(r, verdict);
    double effective_rows = NAN, squared_angle = 0;
    if (!reason) TRY(direction_covariance(&r->estimate, covariance, &effective_rows));
    for (int64_t k = 0, rank = r->estimate.sample.rank; *covariance && k < rank; k++)
        squared_angle += (*covariance)[k * rank + k];
    if (!reason && (!*covariance || squared_angle > 0.3))
        reason = "the direction is too uncertain for a normal approximation";
    if (!reason && effective_rows < fmin(12, (double)r->design->rows / 40) && squared_angle > 1e-3)
        result_warn(r->job->result,
                    "a handful of noisy rows decide the direction, so its intervals may be too "
                    "narrow; if the noise grows with '%s', fit its logarithm",
                    r->design->target->name);
    if (!reason) return PLANTED_OK;
    *covariance = NULL;
    result_text(r->job->result, &index_keys.std_error_withheld, reason);
    result_warn(r->job->result, "standard errors are withheld: %s", reason);
    return PLANTED_OK;
}

typedef struct {
    const VectorKey *direction, *error, *lower, *upper;
} Keys;

static planted_status report_direction(const Regression *r, Keys keys, const double *units,
                                       const double *covariance) {
    planted_result *result = r->job->result;
    const int64_t width = r->design->width;
    double *direction = result_new_vector(result, keys.direction, width),
           *errors = covariance ? result_new_vector(result, keys.error, width) : NULL;
    double *lower = covariance ? result_new_vector(result, keys.lower, width) : NULL,
           *upper = covariance ? result_new_vector(result, keys.upper, width) : NULL;
    TRY(job_memory(r->job));
    TRY(unit_direction(&r->estimate, width, units, covariance, direction, errors));
    if (!errors && index_options(r->job->options)->method == INDEX_AUTO)
        result_withhold(result, keys.error);
    const double reach =
        student_quantile(0.025, fmax(1, (double)r->design->rows - r->estimate.freedom -
                                            r->estimate.candidate.smooth.freedom));
    for (int64_t j = 0; errors && lower && upper && j < width; j++) {
        lower[j] = fmax(-1, direction[j] - reach * errors[j]);
        upper[j] = fmin(1, direction[j] + reach * errors[j]);
    }
    return PLANTED_OK;
}

planted_status report_regression(const Regression *r, const double *residuals) {
    planted_result *result = r->job->result;
    const Estimate *e = &r->estimate;
    double *covariance = NULL, *units = NEW(r->job->scratch, double, r->design->width);
    TRY(job_memory(r->job));
    /* With as many columns as rows, least squares fits anything. */
    result_number(result, &index_keys.r2_linear,
                  e->sample.rank < r->design->rows - 2 ? linear_r2(&e->sample) : NAN);
    result_number(result, &index_keys.link_freedom, e->candidate.smooth.freedom);
    result_text(result, &index_keys.shrinkage,
                e->strategy == STRATEGY_STEPWISE ? "selection"
                : e->candidate.ridge > 0         ? "ridge"
                                                 : "none");
    if (index_options(r->job->options)->method == INDEX_AUTO) {
        IndexVerdict verdict = INDEX_NO_SIGNAL;
        TRY(decide_verdict(r, residuals, &verdict));
        TRY(find_covariance(r, verdict, &covariance));
    }
    for (int64_t j = 0; j < r->design->width; j++)
        units[j] = 1 / r->data.scales[j];
    TRY(report_direction(
        r,
        (Keys){&index_keys.direction, &index_keys.std_error, &index_keys.lower, &index_keys.upper},
        units, covariance));
    return report_direction(r,
                            (Keys){&index_keys.direction_per_sd, &index_keys.std_error_per_sd,
                                   &index_keys.lower_per_sd, &index_keys.upper_per_sd},
                            NULL, covariance);
}
