/* The best method for the prior and the noise level, with an estimate of its error. */
#include "spike/solvers/faint.h"
#include "spike/solvers/learned.h"
#include "spike/solvers/methods.h"
#include "spike/solvers/tangents.h"

/* The posterior mean is the best estimate at any noise level, but `amp` finds it by sampling, which
 * is slow and adds an error of its own. As the posterior narrows, its mean nears the best point of
 * G's range, which `mm` finds. The width is the squared error e of an oracle that knows the tangent
 * space, and the two methods cross at about this e; see bench/spike_theory.py. */
static const double narrow_posterior = 0.015;

static double oracle_error(const Problem *problem, double spike) {
    const Regime regime = regime_of(problem->observation);
    return (double)larger(1, problem->prior->latent_dim - 1) *
           error_per_parameter(regime, fmax(spike, null_spread(regime)));
}

/* The top eigenvalue bounds the spike, so heavy noise is known without a search. */
static planted_status try_best_point(const Problem *problem, Solution *solution, bool *suffices) {
    Observation *o = problem->observation;
    *suffices = false;
    TRY(observation_top(o));
    observation_refit_noise_at_top(o);
    if (oracle_error(problem, top_spike(o, 0)) > narrow_posterior) return PLANTED_OK;
    Solution best = {.method = METHOD_MM, .direction = solution->direction};
    Residual residual;
    TRY(solve_mm(problem, &best));
    TRY(measure_residual(problem, &best, &residual));
    *suffices = oracle_error(problem, best.spike) + residual.missed <= narrow_posterior;
    if (!*suffices) {
        ZERO(solution->direction, o->length);
        return PLANTED_OK;
    }
    *solution = best;
    return add_tangent_errors(problem, &residual, solution);
}

static planted_status solve_homogeneous(const Problem *problem, Solution *solution) {
    bool is_solved = false;
    TRY(try_best_point(problem, solution, &is_solved));
    if (is_solved) return PLANTED_OK;
    TRY(solve_amp(problem, solution));
    return allow_for_faint_spike(problem, solution);
}

planted_status solve_auto(const Problem *problem, Solution *solution) {
    if (!problem->prior) return solve_learned(problem, solution);

    return (problem->prior->homogeneous && problem->count == 1 ? solve_homogeneous
                                                               : solve_amp)(problem, solution);
}
