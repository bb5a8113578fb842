/* `--method auto`: the best method for the prior, and what its result is worth. */
#include "linalg/subspace.h"
#include "linalg/vectors.h"
#include "spike/solvers.h"

static const double significance = 0.05;

/* The two tests split the chance of a false alarm (Bonferroni). The prior's gets most of it,
 * because the eigenvalue's goes from blind to certain within a narrow range of amplitudes. */
static const double eigenvalue_share = 0.2;

/* A spike is unlike the prior if the prior accounts for less than this much of what it does for a
 * typical signal. Message passing adapts to a mild mismatch, and beats PCA down to the second
 * share. */
static const double typical_share_min = 0.68, useful_share_min = 0.4;

/* An estimate in G's range errs along G's tangent space, evenly in each of its directions. */
static planted_status add_tangent_errors(const Problem *problem, Solution *solution) {
    const Job *job = problem->job;
    const int64_t dim = problem->prior->latent_dim, n = problem->prior->length;
    const Setting setting = setting_of(problem->observation);
    solution->cosine =
        range_cosine(setting, (double)dim, fmax(solution->spike, null_spread(setting)));
    Generator *generator = generator_create(job->scratch, problem->prior,
                                            problem->observation->weights, 1, job->error);
    float *tangents = NEW(job->scratch, float, dim *n), *moved = NEW(job->scratch, float, dim);
    solution->error_shares = NEW(job->scratch, float, n);
    TRY(job_memory(job));
    const double nudge = 0.02 * sqrt(dot_f32(solution->latent, solution->latent, dim));
    for (int64_t i = 0; i < dim; i++) {
        COPY(moved, solution->latent, dim);
        moved[i] += (float)nudge;
        TRY(generator_unit_forward(generator, moved, 1, tangents + i * n));
        add_scaled_f32(tangents + i * n, -1, solution->direction, n);
    }
    TRY(orthonormalise(tangents, dim, n, job->scratch, job->error));
    for (int64_t i = 0; i < dim * n; i++)
        solution->error_shares[i % n] += tangents[i] * tangents[i];
    return PLANTED_OK;
}

/* Compares the prior's part of the solution with a spike that PCA sees. */
static planted_status check_prior(const Problem *problem, double spike, Solution *solution,
                                  bool *mismatch) {
    const Job *job = problem->job;
    Observation *o = problem->observation;
    float *image = NEW(job->scratch, float, o->length);
    TRY(job_memory(job));
    const float *described = solution->described ? solution->described : solution->direction;
    TRY(observation_apply(o, described, 1, image));
    const double share = dot_f32(described, image, o->length) / spike;
    /* An estimate confined to G's range loses all that is not described. */
    const bool pca_is_better =
        share < (solution->described
                     ? useful_share_min
                     : fmax(useful_share_min, square(pca_cosine(setting_of(o), spike)) - 0.1));
    *mismatch = pca_is_better || share < typical_share_min * (1 - prior_misfit(problem->prior));
    if (*mismatch)
        result_warn(job->result,
                    "the prior accounts for only %.0f%% of this spike, so the estimate %s",
                    100 * clamp(share, 0, 1),
                    pca_is_better ? "is PCA's" : "leans on the data alone for the rest");
    if (!pca_is_better) return PLANTED_OK;
    *solution = (Solution){.method = "pca", .direction = solution->direction};
    return solve_pca(problem, solution);
}

static planted_status solve_with_prior(const Problem *problem, double spike, Solution *solution,
                                       double *p_value, bool *mismatch) {
    const double eigenvalue_p = *p_value;
    double prior_p = 1;
    if (problem->prior->homogeneous) {
        TRY(screen_p_value(problem, &prior_p));
        TRY(solve_mm(problem, solution));
        TRY(add_tangent_errors(problem, solution));
    } else {
        TRY(need_bank(problem, amp_bank_size(problem->prior)));
        TRY(screen_p_value(problem,
                           &prior_p)); /* before the solver adapts the noise to its estimate */
        TRY(solve_amp(problem, solution));
    }
    solution->method = problem->prior->homogeneous ? "mm" : "amp";
    *p_value = fmin(1, fmin(eigenvalue_p / eigenvalue_share, prior_p / (1 - eigenvalue_share)));
    result_number(problem->job->result, "prior_p_value", prior_p);
    /* Where both tests fire, it takes a much clearer eigenvalue to overrule the prior. */
    bool pca_sees_it =
        eigenvalue_p < significance * eigenvalue_share && eigenvalue_p < square(prior_p);
    return pca_sees_it ? check_prior(problem, spike, solution, mismatch) : PLANTED_OK;
}

planted_status solve_and_judge(const Problem *problem, Solution *solution) {
    planted_result *result = problem->job->result;
    Observation *o = problem->observation;
    TRY(observation_top(o));
    const double spike = observation_settle_top(o);
    double p_value = eigenvalue_p_value(setting_of(o), o->top.first);
    bool mismatch = false;
    result_number(result, "eigenvalue_p_value", p_value);
    if (o->top.second > 1e-5 * o->top.first &&
        eigenvalue_p_value(setting_of(o), o->top.second) < 0.01)
        result_warn(result,
                    "a second spike stands out, of amplitude about %.3g; the estimate may mix the "
                    "two, or the noise may be correlated, which would void the p-value",
                    o->unit * sqrt(spike_behind(setting_of(o), o->top.second)));
    solution->method = "pca";
    TRY(problem->prior ? solve_with_prior(problem, spike, solution, &p_value, &mismatch)
                       : solve_pca(problem, solution));

    const bool found = p_value < significance;
    result_number(result, "p_value", p_value);
    result_text(result, "verdict", !found ? "no_signal" : mismatch ? "prior_mismatch" : "found");
    solution->is_unfounded = !found;
    if (!found)
        result_warn(result,
                    "these data look like pure noise (p = %.2g); the estimate is written, but it "
                    "is not a finding",
                    p_value);
    return PLANTED_OK;
}
