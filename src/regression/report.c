#include "regression/report.h"

#include "base/text.h"
#include "special/tails.h"

/* Each tail of a 95% interval. */
static const double interval_tail = 0.025;

static const char *finding(const Regression *r, IndexVerdict verdict) {
    const double p_floor = 1e-4; /* the tests are approximate, so the sentence claims no less */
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
            family_traits(r->family).is_least_squares ? "linear" : "generalised linear", target,
            p.text);
    case INDEX_NEEDS_MORE_INDICES:
        return arena_print(
            arena, "One direction explains part of %s (%s), but the residuals show a second",
            target, p.text);
    case INDEX_NO_SIGNAL: break;
    }
    return arena_print(
        arena, "No signal: the columns do not explain %s (%s), and this direction is not a finding",
        target, p.text);
}

static void report_assessment(const Regression *r, const Assessment *a) {
    planted_result *result = r->job->result;
    const char *target = r->design->target->name;
    if (a->verdict == INDEX_NO_SIGNAL)
        result_warn(
            result,
            "the columns show no relation to '%s' (p = %.2g), so the direction is not a finding",
            target, r->evidence.p_value);
    result_text(result, &index_keys.verdict, choice_name(CHOICES(INDEX_VERDICTS), a->verdict));
    result_text(result, &index_keys.finding, finding(r, a->verdict));
    result_number(result, &index_keys.p_value, r->evidence.p_value);
    result_number(result, &index_keys.linearity_p_value, a->linearity_p_value);
    result_number(result, &index_keys.second_index_p_value, a->second_index_p_value);
    result_number(result, &index_keys.r2_held_out, r->evidence.held_out_r2);
    if (a->rests_on_few_rows)
        result_warn(result,
                    "a handful of noisy rows decide the direction, so its intervals may be too "
                    "narrow; if the noise grows with '%s', fit its logarithm",
                    target);
    if (!a->withheld) return;
    result_text(result, &index_keys.std_error_withheld, a->withheld);
    result_warn(result, "standard errors are withheld: %s", a->withheld);
}

typedef struct {
    const VectorKey *direction, *error, *lower, *upper;
} DirectionKeys;

static planted_status report_direction(const Regression *r, const Assessment *a, DirectionKeys keys,
                                       const double *units) {
    planted_result *result = r->job->result;
    const Estimate *e = &r->estimate;
    const int64_t width = r->design->width;
    double *direction = result_new_vector(result, keys.direction, width);
    TRY(job_memory(r->job));
    if (!a || a->withheld) {
        if (a) result_withhold(result, keys.error);
        return unit_direction(e, width, units, NULL, direction, NULL);
    }
    double *errors = result_new_vector(result, keys.error, width),
           *lower = result_new_vector(result, keys.lower, width),
           *upper = result_new_vector(result, keys.upper, width);
    TRY(job_memory(r->job));
    TRY(unit_direction(e, width, units, a->covariance, direction, errors));
    const double quantile = student_quantile(
        interval_tail, fmax(1, (double)r->design->rows - e->freedom - e->candidate.smooth.freedom));
    for (int64_t j = 0; j < width; j++) {
        lower[j] = fmax(-1, direction[j] - quantile * errors[j]);
        upper[j] = fmin(1, direction[j] + quantile * errors[j]);
    }
    return PLANTED_OK;
}

static const char *shrinkage_name(const Estimate *e) {
    if (e->strategy == STRATEGY_STEPWISE) return "selection";
    return e->candidate.ridge > 0 ? "ridge" : "none";
}

planted_status report_regression(const Regression *r, const Assessment *assessment) {
    const DirectionKeys raw = {&index_keys.direction, &index_keys.std_error, &index_keys.lower,
                               &index_keys.upper},
                        per_sd = {&index_keys.direction_per_sd, &index_keys.std_error_per_sd,
                                  &index_keys.lower_per_sd, &index_keys.upper_per_sd};
    planted_result *result = r->job->result;
    const Estimate *e = &r->estimate;
    double *units = NEW(r->job->scratch, double, r->design->width);
    TRY(job_memory(r->job));
    /* With about as many columns as rows, least squares fits anything. */
    result_number(result, &index_keys.r2_linear,
                  e->sample.rank < r->design->rows - 2 ? sample_linear_r2(&e->sample) : NAN);
    result_number(result, &index_keys.link_freedom, e->candidate.smooth.freedom);
    result_text(result, &index_keys.shrinkage, shrinkage_name(e));
    if (assessment) report_assessment(r, assessment);
    for (int64_t j = 0; j < r->design->width; j++)
        units[j] = 1 / r->data.scales[j];
    TRY(report_direction(r, assessment, raw, units));
    return report_direction(r, assessment, per_sd, NULL);
}
