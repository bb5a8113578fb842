#include "regression/report/report.h"

#include "base/text.h"
#include "regression/report/calibration.h"
#include "regression/report/coefficients.h"
#include "regression/report/sums.h"

static const char *sum_finding(const Regression *r, const Assessment *a, NumberText p) {
    const Pursuit *pursuit = &r->extension->pursuit;
    const char *name = trial_name(r->job->scratch, pursuit->trials + pursuit->chosen);
    return arena_print(r->job->scratch, "Found a model of %s (%s): %s%s", r->design->target->name,
                       p.text, name ? name : "",
                       a->verdict == INDEX_FOUND ? "" : "; the residuals show a further direction");
}

static const char *finding(const Regression *r, const Assessment *a) {
    const double p_floor = 1e-4; /* the tests are approximate, so the sentence claims no less */
    Arena *arena = r->job->scratch;
    const char *target = r->design->target->name,
               *kind = family_traits(r->family).is_least_squares ? "linear" : "generalised linear",
               *beyond = r->design->linear_width ? " beyond the linear terms" : "";
    const NumberText p = p_value_text(r->evidence.p_value, p_floor);
    if (r->sum && a->verdict != INDEX_NO_SIGNAL) return sum_finding(r, a, p);
    switch (a->verdict) {
    case INDEX_FOUND:
        return is_linear_model(r)
                   ? arena_print(arena, "A %s model was fitted to %s, but its link is curved (%s)",
                                 kind, target, p.text)
                   : arena_print(arena,
                                 "Found a direction that explains %s, through a curved link (%s)",
                                 target, p.text);
    case INDEX_LINEAR_IS_ENOUGH:
        return arena_print(
            arena, "A %s model is enough for %s (%s): a curved link %s", kind, target, p.text,
            a->curve_fails_held_out ? "does not clearly predict better" : "adds nothing clear");
    case INDEX_NEEDS_MORE_INDICES:
        return arena_print(
            arena, "One direction explains part of %s (%s), but the residuals show a second",
            target, p.text);
    case INDEX_NO_SIGNAL: break;
    }
    return arena_print(
        arena,
        "No signal: the columns do not explain %s%s (%s), and this direction is not a finding",
        target, beyond, p.text);
}

static void report_verdict(const Regression *r, const Assessment *a) {
    planted_result *result = r->job->result;
    const char *target = r->design->target->name;
    if (a->verdict == INDEX_NO_SIGNAL)
        result_warn(
            result,
            "the columns show no relation to '%s' (p = %.2g), so the direction is not a finding",
            target, r->evidence.p_value);
    result_text(result, &index_keys.verdict, choice_name(CHOICES(INDEX_VERDICTS), a->verdict));
    result_text(result, &index_keys.finding, finding(r, a));
    result_number(result, &index_keys.p_value, r->evidence.p_value);
    result_number(result, &index_keys.linearity_p_value, a->linearity_p_value);
    result_number(result, &index_keys.second_index_p_value, a->second_index_p_value);
    if (a->verdict == INDEX_NEEDS_MORE_INDICES)
        result_warn(result, "a further direction may explain more; try " OPTION("indices auto"));
    else if (r->extension && r->extension->has_tried_indices &&
             needs_further_index(a, r->sum ? r->sum->deviance : smooth_of(r->estimate)->deviance,
                                 &r->evidence))
        result_warn(result, "the residuals are not pure noise, but a further index does not "
                            "clearly predict better");
    if (a->widening > 0 && !a->marginal_withheld)
        result_warn(
            result,
            "the direction moves more between folds than its errors allow, so all errors are "
            "widened %.1f times",
            a->widening);
    if (a->rests_on_few_rows)
        result_warn(result,
                    "a handful of rows decide the fit, so its intervals may be too narrow%s",
                    family_traits(r->family).is_least_squares
                        ? "; if the noise grows with the target, fit its logarithm or use " OPTION(
                              "family gamma")
                        : "");
}

static void report_held_out(const Regression *r) {
    planted_result *result = r->job->result;
    const Score own = held_out_of(r).score, linear = r->evidence.line_validation.score;
    const double unit = square(r->data.y_scale);
    result_number(result, &index_keys.r2_held_out, own.r2);
    result_number(result, &index_keys.r2_linear_held_out, linear.r2);
    result_number(result, &index_keys.deviance_held_out, unit * own.mean_deviance);
    result_number(result, &index_keys.deviance_linear_held_out, unit * linear.mean_deviance);
}

static void report_dependence(const Regression *r) {
    planted_result *result = r->job->result;
    const Groups *groups = &r->sample.response.groups;
    if (groups->of_row) result_number(result, &index_keys.groups, groups->count);
    if (r->repeats)
        result_warn(result,
                    "%" PRId64 " rows repeat the inputs of an earlier row, so each set of them "
                    "counts as one group in the errors and the folds",
                    r->repeats);
    if (r->serial_correlation == 0) return;
    result_number(result, &index_keys.serial_correlation, r->serial_correlation);
    const char *remedy =
        r->has_runs
            ? arena_print(r->job->scratch,
                          "the errors and the folds take %d runs of rows as groups; "
                          "name better ones with " OPTION("groups"),
                          groups->count)
            : "the errors may be too small; name longer runs of rows with " OPTION("groups");
    if (remedy)
        result_warn(result, "neighbouring rows' residuals have a serial correlation of %.2f, so %s",
                    r->serial_correlation, remedy);
}

static void report_prior(const Regression *r) {
    result_number(r->job->result, &index_keys.prior_log_odds, r->prior_log_odds);
    if (!r->task.prior)
        result_warn(r->job->result, "the direction %s, so it was fitted under a plain ridge",
                    r->prior ? "is not like the prior's signals" : "is not smooth");
}

/* Of least squares; or with weights or adjustments, of the generalised linear model. */
static planted_status report_linear_r2(const Regression *r) {
    const Sample *s = &r->sample;
    const int64_t n = s->response.rows;
    double *work = NEW(r->job->scratch, double, larger(n, s->x.rank)), r2 = NAN;
    TRY(job_memory(r->job));
    if (is_adjusted(s) || s->response.weights) {
        for (int64_t i = 0; i < n; i++)
            work[i] = estimate_row(r->evidence.line, i).mean;
        r2 = score_means(&s->response, work).r2;
    } else if (s->x.rank < n - 2) { /* with about as many columns as rows, it fits anything */
        const double mean = response_mean(&s->response), *y = s->response.y;
        sample_moment(s, y, mean, work);
        r2 = fmin(1, dot(work, work, s->x.rank) / (double)n /
                         (dot(y, y, n) - (double)n * square(mean)));
    }
    result_number(r->job->result, &index_keys.r2_linear, r2);
    return PLANTED_OK;
}

static const char *shrinkage_name(const Regression *r) {
    const Estimate *e = r->estimate;
    if (r->sum)
        return choice_name(CHOICES(SHRINKAGES),
                           sum_is_shrunk(r->sum) ? SHRINKAGE_RIDGE : SHRINKAGE_NONE);
    return choice_name(CHOICES(SHRINKAGES), e->strategy == STRATEGY_STEPWISE ? SHRINKAGE_SELECTION
                                            : e->is_shrunk                   ? SHRINKAGE_RIDGE
                                                                             : SHRINKAGE_NONE);
}

planted_status report_regression(const Regression *r, const Assessment *assessment) {
    planted_result *result = r->job->result;
    const Estimate *e = r->estimate;
    const FamilyTraits traits = family_traits(r->family);
    const bool is_tested = r->options->method == INDEX_AUTO;
    TRY(report_linear_r2(r));
    result_number(result, &index_keys.link_freedom,
                  r->sum                        ? 1 + r->sum->terms->freedom
                  : smooth_of(e)->curve.is_line ? LINE_FREEDOM
                                                : smooth_of(e)->freedom);
    result_text(result, &index_keys.shrinkage, shrinkage_name(r));
    if (!traits.is_least_squares && !traits.is_binary)
        result_number(result, &index_keys.dispersion,
                      (r->sum ? r->sum->dispersion : e->fit.dispersion.pearson) *
                          r->data.weight_scale);
    if (is_tested) {
        report_verdict(r, assessment);
        report_held_out(r);
        report_dependence(r);
    }
    if (r->gaussians.count) report_prior(r);
    if (traits.is_discrete)
        TRY(report_calibration(r->job, &r->sample.response,
                               is_tested ? held_out_of(r).means
                                         : vector_in(result, &index_keys.fitted, NULL)));
    TRY(report_coefficients(r, is_tested ? assessment : NULL));
    return report_indices(r);
}
