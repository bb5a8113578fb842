/* `--method auto`: the best method for the prior, and what its result is worth. */
#include "linalg/subspace.h"
#include "linalg/vectors.h"
#include "spike/detection/evidence.h"
#include "spike/steady.h"

/* A spike is unlike the prior if the prior accounts for less than this much of what it does for a
 * typical signal. Message passing adapts to a mild mismatch, and beats PCA down to the second
 * share. */
static const double typical_share_min = 0.68, useful_share_min = 0.4;

bool is_unlike_prior(const Bank *bank, double share) {
    return share < typical_share_min * (1 - whitened_misfit(bank, prior_misfit(bank->prior)));
}

/* Pairs of opposite errors in the span of the tangents, of the size that the cosine gives. */
static planted_status draw_along_tangents(const Job *job, Rows tangents, Solution *solution) {
    enum { PAIRS = 16 };
    const int64_t n = tangents.width;
    const double spread = sqrt((1 / square(solution->cosine) - 1) / (double)tangents.count);
    float *draws = NEW(job->scratch, float, 2 * PAIRS * n),
          *normals = NEW(job->scratch, float, PAIRS *tangents.count);
    TRY(job_memory(job));
    solution->posterior = (WhitenedPosterior){
        .energy = 1 / square(solution->cosine), .draws = draws, .draw_count = 2 * PAIRS};
    draw_normals((RngKey){job->seed, PURPOSE_POSTERIOR, 0}, normals, PAIRS * tangents.count);
    for (int pair = 0; pair < PAIRS; pair++, draws += 2 * n) {
        kernels()->add_rows(&tangents, NULL, normals + pair * tangents.count, draws);
        mix_f32(draws + n, 1, solution->direction, -spread, draws, n);
        mix_f32(draws, 1, solution->direction, spread, draws, n);
    }
    return PLANTED_OK;
}

/* An estimate in G's range errs along G's tangent space, evenly in each of its directions. */
static planted_status add_tangent_errors(const Problem *problem, Solution *solution) {
    const Job *job = problem->job;
    const int64_t dim = problem->prior->latent_dim, n = problem->prior->length;
    const Setting setting = setting_of(problem->observation);
    solution->cosine =
        range_cosine(setting, (double)dim, fmax(solution->spike, null_spread(setting)));
    Generator *generator = generator_create(job->scratch, problem->prior,
                                            signal_whitener(problem->observation), 1, job->error);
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
    return whitener_is_diagonal(&problem->observation->noise_model.signal)
               ? PLANTED_OK
               : draw_along_tangents(job, (Rows){tangents, dim, n, n}, solution);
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
        (!solution->described || is_unlike_prior(problem->bank, share)) &&
        share < (solution->described
                     ? useful_share_min
                     : fmax(useful_share_min, square(pca_cosine(setting_of(o), spike)) - 0.1));
    *mismatch = pca_is_better || is_unlike_prior(problem->bank, share);
    if (*mismatch)
        result_warn(job->result,
                    "the prior accounts for only %.0f%% of this spike, so the estimate %s",
                    100 * clamp(share, 0, 1),
                    pca_is_better ? "is PCA's" : "leans on the data alone for the rest");
    if (!pca_is_better) return PLANTED_OK;
    *solution = (Solution){.method = "pca", .direction = solution->direction};
    return solve_pca(problem, solution);
}

static planted_status solve_with_prior(const Problem *problem, Solution *solution) {
    solution->method = problem->prior->homogeneous ? "mm" : "amp";
    if (!problem->prior->homogeneous) return solve_amp(problem, solution);
    TRY(solve_mm(problem, solution));
    return add_tangent_errors(problem, solution);
}

planted_status solve_and_judge(const Problem *problem, Solution *solution) {
    Observation *o = problem->observation;
    const planted_prior *prior = problem->prior;
    Evidence evidence;
    bool mismatch = false;
    if (o->settings->steady) return solve_steady(problem, solution);
    TRY(observation_top(o));
    const double spike = observation_settle_top(o),
                 second = spike_behind(setting_of(o), o->top.second),
                 eigenvalue_p = eigenvalue_p_value(setting_of(o), o->top.first);
    if (prior)
        TRY(need_bank(problem, prior->homogeneous ? PROBED_SIGNALS : posterior_bank_size(prior)));
    TRY(test_for_spike(problem, &evidence));
    solution->method = "pca";
    TRY(prior ? solve_with_prior(problem, solution) : solve_pca(problem, solution));
    TRY(check_stationary(problem, solution->direction, &evidence));
    check_estimate(problem, solution, &evidence);
    if (evidence.second_spike && !evidence.doubt)
        result_warn(
            problem->job->result,
            "a second spike stands out, at about %.2g of the first's amplitude; the "
            "estimate may mix the two%s",
            sqrt(second / spike),
            o->model == MODEL_WISHART && o->samples.set_count == 1
                ? ". If they may be shared noise, give rows of the noise alone with " OPTION(
                      "background")
                : "");
    /* Where both tests fire, it takes a much clearer eigenvalue to overrule the prior. */
    if (prior && !evidence.doubt && general_test_rejects(&evidence) && top_is_spike(o) &&
        eigenvalue_p < square(evidence.prior_p))
        TRY(check_prior(problem, spike, solution, &mismatch));
    solution->is_unfounded = !report_verdict(problem, &evidence, mismatch);
    return solution->is_unfounded ? suggest_steady(problem) : PLANTED_OK;
}
