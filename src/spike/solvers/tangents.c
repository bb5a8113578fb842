#include "spike/solvers/tangents.h"

#include "linalg/subspace.h"
#include "linalg/vectors.h"
#include "prior/denoiser.h"
#include "prior/generator.h"
#include "random/rng.h"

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

/* The variance of one entry of a power step. Too low a value would pass noise off as signal, so a
 * given noise level counts only if the data show no more. Imputed cells add no information, and
 * also hide their share of the noise. */
static double step_variance(const Observation *o, double spike) {
    Regime regime = regime_of(o);
    const double unexplained = o->energy - (o->model == MODEL_WIGNER ? square(spike) : spike);
    if (o->noise_given)
        regime.noise = sqrt(fmax(square(o->noise), unexplained / (double)o->active_count));
    return error_per_parameter(regime, spike) / square(1 - o->samples.sets[DATA].missing.share);
}

planted_status measure_residual(const Problem *problem, const Solution *solution,
                                Residual *residual) {
    Observation *o = problem->observation;
    const int64_t n = o->length;
    float *step = NEW(problem->job->scratch, float, n);
    TRY(job_memory(problem->job));
    TRY(observation_apply(o, solution->direction, 1, step));
    const double rayleigh = dot_f32(step, solution->direction, n),
                 spike = fmax(rayleigh, null_spread(regime_of(o))), each = step_variance(o, spike),
                 freedom = (double)larger(1, o->active_count - problem->prior->latent_dim);
    mix_f32(step, 1 / spike, step, -rayleigh / spike, solution->direction, n);
    *residual = (Residual){step, freedom * each,
                           fmax(0, energy_beyond_noise(dot_f32(step, step, n), freedom, each))};
    return PLANTED_OK;
}

/* An orthonormal basis, a row for each latent. */
static planted_status find_tangents(const Problem *problem, const Solution *solution,
                                    float *tangents) {
    const Job *job = problem->job;
    const int64_t dim = problem->prior->latent_dim, n = problem->prior->length;
    Generator *generator = generator_create(job->scratch, problem->prior,
                                            signal_whitener(problem->observation), 1, job->error);
    float *moved = NEW(job->scratch, float, dim);
    TRY(job_memory(job));
    const double step = tangent_step_share * sqrt(dot_f32(solution->latent, solution->latent, dim));
    for (int64_t i = 0; i < dim; i++) {
        COPY(moved, solution->latent, dim);
        moved[i] += (float)step;
        TRY(generator_unit_forward(generator, moved, 1, tangents + i * n));
        add_scaled_f32(tangents + i * n, -1, solution->direction, n);
    }
    return orthonormalise(tangents, dim, n, job->scratch, job->error);
}

/* To first order, the error of an estimate in G's range is isotropic in G's tangent space. But the
 * search can end at a kink of a narrow network, or the spike lie just outside the range. The power
 * step holds what was missed, and Wiener's weight on it leaves an error that is spread evenly. */
planted_status add_tangent_errors(const Problem *problem, const Residual *residual,
                                  Solution *solution) {
    const Observation *o = problem->observation;
    const int64_t dim = problem->prior->latent_dim, n = o->length;
    float *tangents = NEW(problem->job->scratch, float, dim *n);
    solution->error_shares = NEW(problem->job->scratch, float, n);
    TRY(job_memory(problem->job));
    TRY(find_tangents(problem, solution, tangents));
    const double weight = residual->missed / (residual->missed + residual->noise),
                 across = weight * residual->noise,
                 each = error_per_parameter(regime_of(o), solution->spike);
    add_scaled_f32(solution->direction, weight, residual->step, n);
    solution->spike *= 1 + residual->missed;
    normalise_f32(solution->direction, n);
    solution->cosine = 1 / sqrt(1 + (double)(dim - 1) * each + across);
    for (int64_t j = 0; j < n; j++)
        solution->error_shares[j] = (float)(across / each / (double)o->active_count);
    for (int64_t i = 0; i < dim * n; i++)
        solution->error_shares[i % n] += tangents[i] * tangents[i];
    return whitener_is_diagonal(&o->noise_model.signal)
               ? PLANTED_OK
               : draw_along_tangents(problem->job, (Rows){tangents, dim, n, n}, solution);
}
