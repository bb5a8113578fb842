#include "spike/detection/judge.h"

#include "spike/detection/mismatch.h"
#include "spike/detection/premises.h"
#include "spike/detection/tests.h"
#include "spike/detection/verdict.h"

#include "spike/solvers/methods.h"
#include "spike/solvers/posterior.h"
#include "spike/solvers/templates.h"

static void warn_of_further_spike(const Observation *o, int asked, double amplitude_ratio) {
    const bool may_be_noise = o->model == MODEL_WISHART && o->samples.set_count == 1;
    result_warn(o->job->result,
                "a %s spike stands out, at about %.2g of the first's amplitude, and may be mixed "
                "into the estimate; " OPTION("components auto") " finds them all%s",
                asked == 1 ? "second" : "further", amplitude_ratio,
                may_be_noise ? ". If they may be shared noise, give rows of the noise alone "
                               "with " OPTION("background")
                             : "");
}

/* Correlation between neighbours may be noise or weak spikes, and only the caller knows which. */
static void warn_of_several(const Problem *problem) {
    const Observation *o = problem->observation;
    if (o->noise_model.still_correlated && o->settings->checks_noise && problem->found)
        result_warn(o->job->result,
                    "what the components leave is correlated between neighbours, which counts here "
                    "as signal; if it is noise, they may be too, so use " OPTION(
                        "noise-model stationary") " or " OPTION("background"));
    if (o->noise_model.stationary && o->settings->checks_noise && o->samples.set_count == 1)
        result_warn(o->job->result, "correlation between neighbours was taken for noise; if it is "
                                    "signal, as PCA assumes, use " OPTION("noise-model white"));
    if (!o->settings->components && problem->found == COMPONENTS_MAX)
        result_warn(o->job->result, "there may be more components than the limit of %d",
                    COMPONENTS_MAX);
}

/* Component j is tested only once those before it have passed, so the chance of counting too many
 * is the level of one test. */
static planted_status count_spikes(Problem *problem, const Evidence *evidence) {
    const int asked = problem->observation->settings->components;
    double *p_values = NEW(problem->job->scratch, double, COMPONENTS_MAX);
    TRY(job_memory(problem->job));
    p_values[0] = joint_p_value(problem, evidence);
    for (int j = 1; j < COMPONENTS_MAX; j++)
        p_values[j] = fmax(p_values[j - 1], j < evidence->count ? evidence->component_p[j] : 1);
    problem->p_values = p_values;
    while (problem->found < evidence->count && p_values[problem->found] < significance)
        problem->found++;
    problem->count = asked ? asked : (int)larger(1, problem->found);
    return PLANTED_OK;
}

/* A mismatch can be judged only on a spike that PCA sees. If the prior's test rejects too, the
 * eigenvalue must be much the stronger evidence: by convention, twice the log p-value. */
static bool pca_sees_clearly(const Observation *o, const Evidence *evidence, double eigenvalue_p) {
    return !evidence->doubt && general_test_rejects(evidence) && top_is_spike(o, 0) &&
           eigenvalue_p < square(evidence->prior_p);
}

planted_status solve_and_judge(Problem *problem, Solution **solutions) {
    Observation *o = problem->observation;
    const planted_prior *prior = problem->prior;
    const int asked = o->settings->components;
    Evidence evidence;
    bool mismatch = false;
    TRY(observation_top(o));
    observation_refit_noise_at_top(o);
    const double further_ratio = sqrt(top_spike(o, asked) / top_spike(o, 0)),
                 eigenvalue_p = eigenvalue_p_value(regime_of(o), top_value(o, 0));
    if (prior)
        TRY(need_bank(problem, prior->homogeneous && asked == 1 ? TEMPLATES_MAX
                                                                : posterior_bank_size(prior)));
    TRY(test_for_spike(problem, &evidence));
    TRY(count_spikes(problem, &evidence));
    TRY(solutions_create(problem, solutions));
    TRY(solve_auto(problem, *solutions));
    TRY(check_stationary(problem, (*solutions)->direction, &evidence));
    check_estimate(problem, *solutions, &evidence);
    if (evidence.further_spike && !evidence.doubt) warn_of_further_spike(o, asked, further_ratio);
    if (asked != 1) warn_of_several(problem);
    if (prior && pca_sees_clearly(o, &evidence, eigenvalue_p))
        TRY(check_against_pca(problem, *solutions, &mismatch));
    const bool is_finding = report_verdict(problem, &evidence, mismatch);
    for (int j = 0; j < problem->count; j++)
        (*solutions)[j].is_unfounded = !is_finding || j >= problem->found;
    if (evidence.doubt) (*solutions)->allows_for_miss = false;
    return PLANTED_OK;
}
