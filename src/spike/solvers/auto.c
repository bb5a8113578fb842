/* The best method for the prior, with an estimate of its error. */
#include "linalg/subspace.h"
#include "linalg/vectors.h"
#include "prior/generator.h"
#include "random/rng.h"
#include "spike/solvers/methods.h"

/* The tangents are finite differences over this share of the latent's norm. Much less would drown
 * in float32 rounding, and much more would cross many of the network's kinks. */
static const double tangent_step_share = 0.02;

/* Sixteen independent draws give a coordinate's standard deviation to 1/sqrt(32), or 18%. */
enum { PAIRS = 16 };

/* Posterior draws in antithetic pairs: the direction plus and minus a random tangent vector, of the
 * length that the predicted cosine implies. */
static planted_status draw_along_tangents(const Job *job, Rows tangents, Solution *solution) {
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

/* To first order, the error of an estimate in G's range is isotropic in G's tangent space. */
static planted_status add_tangent_errors(const Problem *problem, Solution *solution) {
    const Job *job = problem->job;
    const int64_t dim = problem->prior->latent_dim, n = problem->prior->length;
    const Regime regime = regime_of(problem->observation);
    solution->cosine =
        range_cosine(regime, (double)dim, fmax(solution->spike, null_spread(regime)));
    Generator *generator = generator_create(job->scratch, problem->prior,
                                            signal_whitener(problem->observation), 1, job->error);
    float *tangents = NEW(job->scratch, float, dim *n), *moved = NEW(job->scratch, float, dim);
    solution->error_shares = NEW(job->scratch, float, n);
    TRY(job_memory(job));
    const double step = tangent_step_share * sqrt(dot_f32(solution->latent, solution->latent, dim));
    for (int64_t i = 0; i < dim; i++) {
        COPY(moved, solution->latent, dim);
        moved[i] += (float)step;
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

planted_status solve_auto(const Problem *problem, Solution *solution) {
    const planted_prior *prior = problem->prior;
    solution->method = !prior ? METHOD_PCA : prior->homogeneous ? METHOD_MM : METHOD_AMP;
    if (solution->method == METHOD_PCA) return solve_pca(problem, solution);
    if (solution->method == METHOD_AMP) return solve_amp(problem, solution);
    TRY(solve_mm(problem, solution));
    return add_tangent_errors(problem, solution);
}
