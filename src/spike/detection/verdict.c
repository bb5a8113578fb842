#include "spike/detection/verdict.h"

#include "base/text.h"
#include "spike/detection/artefacts.h"

/* A sentence gives no p-value below this. A resampled test's least is 1/1000, or 0.00125 after its
 * Bonferroni weight, and this is the next round number. */
static const double p_floor = 0.002;

/* Of several spikes, it gives the largest p-value. */
static const char *several_found(const Problem *problem, SpikeVerdict verdict) {
    const int found = problem->found, asked = problem->observation->settings->components;
    const NumberText p = p_value_text(problem->p_values[found - 1], p_floor);
    const char *unlike = verdict == SPIKE_PRIOR_MISMATCH ? ", unlike the prior" : "";
    Arena *arena = problem->job->scratch;
    return found < asked ? arena_print(arena, "Found %d of the %d spikes%s (%s)", found, asked,
                                       unlike, p.text)
                         : arena_print(arena, "Found %d spikes%s (%s)", found, unlike, p.text);
}

static const char *finding(const Problem *problem, SpikeVerdict verdict, double p_value) {
    const Observation *o = problem->observation;
    Arena *arena = o->job->scratch;
    if (problem->count > 1 && (verdict == SPIKE_FOUND || verdict == SPIKE_PRIOR_MISMATCH))
        return several_found(problem, verdict);
    const char *signal = o->settings->steady ? "steady signal" : "spike";
    const NumberText p = p_value_text(p_value, p_floor);
    switch (verdict) {
    case SPIKE_FOUND: return arena_print(arena, "Found a %s (%s)", signal, p.text);
    case SPIKE_PRIOR_MISMATCH:
        return arena_print(arena, "Found a %s that is unlike the prior (%s)", signal, p.text);
    case SPIKE_NO_SIGNAL:
        return arena_print(arena, "No signal: these data look like pure noise (%s)", p.text);
    default: return "Undecided: no test is valid in this noise";
    }
}

double joint_p_value(const Problem *problem, const Evidence *evidence) {
    if (!problem->prior) return evidence->count ? evidence->component_p[0] : evidence->general_p;
    return fmin(1,
                fmin(evidence->general_p / general_share, evidence->prior_p / (1 - general_share)));
}

static void warn_of_verdict(const Observation *o, const Evidence *evidence, SpikeVerdict verdict,
                            double p_value) {
    planted_result *result = o->job->result;
    const bool background_would_help =
        o->model == MODEL_WISHART && o->samples.set_count == 1 && !o->noise_model.dependent_rows;
    if (evidence->doubt)
        result_warn(result, "there is no p-value: %s%s", evidence->doubt,
                    background_would_help
                        ? "; give rows of the noise alone with " OPTION("background")
                        : "");
    else if (evidence->artefact)
        result_warn(result, "%s, so it is not counted", artefact_reason);
    if (verdict == SPIKE_NO_SIGNAL)
        result_warn(result, "these data look like pure noise (p = %.2g); %s", p_value,
                    o->settings->components ? "the estimate is written, but it is not a finding"
                                            : "there are no components");
}

bool report_verdict(const Problem *problem, const Evidence *evidence, bool mismatch) {
    planted_result *result = problem->job->result;
    const Observation *o = problem->observation;
    const double p_value = joint_p_value(problem, evidence);
    const bool found = !evidence->doubt && p_value < significance;
    result_number(result, &spike_keys.eigenvalue_p_value,
                  evidence->doubt || o->settings->steady ? NAN : evidence->general_p);
    if (problem->prior)
        result_number(result, &spike_keys.prior_p_value, evidence->doubt ? NAN : evidence->prior_p);
    else if (evidence->test == TEST_THEORY && problem->options->structure != STRUCTURE_NONE)
        result_number(result, &spike_keys.structure_p_value,
                      evidence->doubt ? NAN : evidence->structure_p);
    double *p_values = result_new_vector(result, &spike_keys.p_values, reported_count(problem));
    for (int j = 0; p_values && j < reported_count(problem); j++)
        p_values[j] = evidence->doubt ? NAN : j ? problem->p_values[j] : p_value;
    result_number(result, &spike_keys.p_value, evidence->doubt ? NAN : p_value);
    const SpikeVerdict verdict = evidence->doubt ? SPIKE_UNDECIDED
                                 : !found        ? SPIKE_NO_SIGNAL
                                 : mismatch      ? SPIKE_PRIOR_MISMATCH
                                                 : SPIKE_FOUND;
    result_text(result, &spike_keys.verdict, choice_name(CHOICES(SPIKE_VERDICTS), verdict));
    result_text(result, &spike_keys.finding, finding(problem, verdict, p_value));
    result_text(
        result, &spike_keys.test,
        choice_name(CHOICES(SPIKE_TESTS), evidence->doubt ? TEST_NONE : (int)evidence->test));
    warn_of_verdict(o, evidence, verdict, p_value);
    return found;
}
