#include "spike/solvers/posterior.h"

#include "linalg/vectors.h"
#include "spike/solvers/templates.h"

/* A network's denoiser starts from the bank, whose size is a budget; see bench/spike_constants.py.
 * A mixture's denoiser is exact, and its bank serves only as templates. */
enum { BANK_SIZE = 4096, MIXTURE_BANK_SIZE = TEMPLATES_MAX };

/* This many draws give a coordinate's standard deviation to 1/sqrt(2 x 96), or 7%. Long signals get
 * fewer, to stay within 32 MB. */
enum { DRAWS_MAX = 96, DRAW_FLOATS_MAX = 1 << 23 };

/* The prior's test gives no p-value below 1e-3, and an eigenvalue overrules it only with twice the
 * log p-value, as in detection/judge.c. */
static const double clear_top_level = 1e-6;

bool top_is_doubtful(const Observation *o) {
    return top_is_spike(o, 0) &&
           eigenvalue_p_value(regime_of(o), top_value(o, 0)) > clear_top_level;
}

int64_t posterior_bank_size(const planted_prior *prior) {
    return prior->kind == PRIOR_MIXTURE ? MIXTURE_BANK_SIZE : BANK_SIZE;
}

planted_status posterior_begin(const Problem *problem, int64_t rounds, Solution *solution,
                               PosteriorAverage *a) {
    const Job *job = problem->job;
    const int64_t n = problem->observation->length;
    *a = (PosteriorAverage){problem,
                            solution,
                            rounds,
                            divide_up(rounds, 2),
                            .latest = {NEW(job->scratch, float, n), NEW(job->scratch, float, n),
                                       .variances = NEW(job->scratch, float, n)},
                            .rng = rng_open((RngKey){job->seed, PURPOSE_POSTERIOR, 0})};
    solution->described = NEW(job->scratch, float, n);
    solution->error_shares = NEW(job->scratch, float, n);
    solution->posterior.observed = NEW(job->scratch, float, n);
    if (!whitener_is_diagonal(&problem->observation->noise_model.signal)) {
        a->drawn = smaller(a->averaged,
                           larger(1, smaller(DRAWS_MAX, DRAW_FLOATS_MAX / n) / POSTERIOR_DRAWS));
        solution->posterior.draws = NEW(job->scratch, float, a->drawn *POSTERIOR_DRAWS *n);
    }
    TRY(job_memory(job));
    TRY(need_bank(problem, posterior_bank_size(problem->prior)));
    return problem->prior->kind == PRIOR_MIXTURE
               ? mixture_denoiser(job, problem->bank, &a->denoiser)
               : network_denoiser(job, problem->bank,
                                  GIVEN_OR(problem->options, misfit, prior_misfit(problem->prior)),
                                  top_is_doubtful(problem->observation), &a->denoiser);
}

planted_status posterior_step(PosteriorAverage *a, const float *f, double noise_variance) {
    Solution *solution = a->solution;
    Posterior *latest = &a->latest;
    WhitenedPosterior *all = &solution->posterior;
    const int64_t n = a->problem->observation->length, left = --a->rounds_left;
    TRY(a->denoiser.denoise(a->denoiser.state, f, noise_variance, latest));
    const double size = a->size = normalise_f32(latest->mean, n), share = 1 / (double)a->averaged;
    if (!(size > 0 && isfinite(size)))
        return BAD_DATA(a->problem->job->error, "the prior gives no usable signal for these data");
    if (left >= a->averaged) return PLANTED_OK;
    /* If the data barely determine the sign, the iterate can flip between rounds. */
    const double sign = dot_f32(solution->direction, latest->mean, n) < 0 ? -1 : 1,
                 energy = square(size) + noise_variance * latest->divergence;
    normalise_f32(latest->described, n);
    add_scaled_f32(solution->direction, sign, latest->mean, n);
    add_scaled_f32(solution->described, sign, latest->described, n);
    add_scaled_f32(solution->error_shares, 1 / square(size), latest->variances, n);
    add_scaled_f32(all->observed, sign * share, f, n);
    solution->cosine += share * size / sqrt(energy);
    all->noise_variance = noise_variance;
    all->energy += share * energy;
    all->remainder += share * latest->remainder;
    if (left >= a->drawn) return PLANTED_OK;
    float *draws = all->draws + all->draw_count * n;
    a->denoiser.draw(a->denoiser.state, &a->rng, draws);
    scale_f32(draws, sign, draws, POSTERIOR_DRAWS * n);
    all->draw_count += POSTERIOR_DRAWS;
    return PLANTED_OK;
}

void posterior_hasten(PosteriorAverage *a) {
    if (a->rounds_left >= a->averaged) a->rounds_left = a->averaged = larger(1, a->drawn);
}

void posterior_finish(const PosteriorAverage *a) {
    normalise_f32(a->solution->direction, a->problem->observation->length);
    normalise_f32(a->solution->described, a->problem->observation->length);
}
