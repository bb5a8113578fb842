#include "spike/detection/judge.h"

#include "spike/detection/mismatch.h"
#include "spike/detection/premises.h"
#include "spike/detection/tests.h"
#include "spike/detection/verdict.h"
#include "spike/solvers/methods.h"
#include "spike/solvers/posterior.h"
#include "spike/solvers/templates.h"

static void warn_of_second_spike(const Observation *o, double amplitude_ratio) {
    const bool may_be_noise = o->model == MODEL_WISHART && o->samples.set_count == 1;
    result_warn(o->job->result,
                "a second spike stands out, at about %.2g of the first's amplitude; the "
                "estimate may mix the two%s",
                amplitude_ratio,
                may_be_noise ? ". If they may be shared noise, give rows of the noise alone "
                               "with " OPTION("background")
                             : "");
}

/* A mismatch can be judged only on a spike that PCA sees. If the prior's test rejects too, the
 * eigenvalue must be much the stronger evidence: by convention, twice the log p-value. */
static bool pca_sees_clearly(const Observation *o, const Evidence *evidence, double eigenvalue_p) {
    return !evidence->doubt && general_test_rejects(evidence) && top_is_spike(o) &&
           eigenvalue_p < square(evidence->prior_p);
}

planted_status solve_and_judge(const Problem *problem, Solution *solution) {
    Observation *o = problem->observation;
    const planted_prior *prior = problem->prior;
    Evidence evidence;
    bool mismatch = false;
    TRY(observation_top(o));
    const double spike = observation_refit_noise_at_top(o),
                 second = spike_behind(regime_of(o), o->top.second),
                 eigenvalue_p = eigenvalue_p_value(regime_of(o), o->top.first);
    if (prior)
        TRY(need_bank(problem, prior->homogeneous ? TEMPLATES_MAX : posterior_bank_size(prior)));
    TRY(test_for_spike(problem, &evidence));
    TRY(solve_auto(problem, solution));
    TRY(check_stationary(problem, solution->direction, &evidence));
    check_estimate(problem, solution, &evidence);
    if (evidence.second_spike && !evidence.doubt) warn_of_second_spike(o, sqrt(second / spike));
    if (prior && pca_sees_clearly(o, &evidence, eigenvalue_p))
        TRY(check_against_pca(problem, spike, solution, &mismatch));
    solution->is_unfounded = !report_verdict(problem, &evidence, mismatch);
    return PLANTED_OK;
}
