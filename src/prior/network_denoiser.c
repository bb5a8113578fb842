/* The signal is mu g(x) plus a Gaussian residual, with g = G/|G|. The residual makes the estimate
 * tend to the data's own as the noise falls. The mean of g comes first from the bank, which sees
 * every mode, and then from Langevin chains, which see the detail. */
#include "linalg/vectors.h"
#include "optim/langevin.h"
#include "prior/denoiser.h"
#include "prior/generator.h"

/* Budgets, which trade time for Monte Carlo error. bench/prior_constants.py varies them. */
enum {
    CHAINS = POSTERIOR_DRAWS,
    BANK_ROUNDS = 4, /* before the chains take over */
    STEPS_PER_ROUND = 10,
    SENSITIVITY_BATCHES = 8
};

/* Threads share the chains in groups of four or more, for which a row's rounding does not depend on
 * its batch. A network with fewer numbers than this is done before a thread could start. */
enum { GROUPS_MAX = CHAINS / 4, SHARED_SIZE_MIN = 2000 };

/* Signals with a smaller posterior probability are skipped. A thousand of them hold 0.1%. */
static const double negligible_probability = 1e-6;

/* In units of the noise. An estimate of the amplitude that reached zero would make the posterior
 * ignore the data, and so stay there. */
static const double least_amplitude = 2;

typedef struct {
    const Bank *bank;
    int groups;
    Generator *generators[GROUPS_MAX];
    Chains chains;
    int round;
    bool doubts_start;
    double misfit, amplitude; /* mu, for the next call */
    double mu;                /* of the latest call */
    double *sensitivities;    /* the mean of |dg/dx_i|^2 */

    const float *f;
    double concentration; /* kappa: the density of x is exp(kappa f'g(x) - |x|^2/2) */
    float *proposed, *current, *cotangents; /* CHAINS x length */
    float *scores;
    double *probabilities;
} State;

/* Sets `proposed`, and the gradients of each cotangent's product with it. */
static planted_status run_group(State *s, int group, const float *points, float *gradients) {
    const int64_t count = CHAINS / s->groups, at = group * count * s->bank->length,
                  latent_at = group * count * s->chains.dim;
    TRY(generator_unit_forward(s->generators[group], points + latent_at, count, s->proposed + at));
    return generator_unit_backward(s->generators[group], s->proposed + at, s->cotangents + at,
                                   gradients + latent_at);
}

static planted_status run_generator(State *s, const float *points, float *gradients) {
    if (s->groups == 1) return run_group(s, 0, points, gradients);
#pragma omp parallel for num_threads(s->groups)
    for (int group = 0; group < s->groups; group++)
        (void)run_group(s, group, points, gradients); /* only a callback fails, and it runs alone */
    return PLANTED_OK;
}

static planted_status negative_log_density(void *context, const float *points, int64_t count,
                                           double *values, float *gradients) {
    State *s = context;
    const int64_t n = s->bank->length, dim = s->chains.dim, in_group = CHAINS / s->groups;
    for (int64_t i = 0; i < count; i++)
        scale_f32(s->cotangents + i * n, -s->concentration, s->f, n);
    TRY(run_generator(s, points, gradients));
    for (int64_t i = 0; i < count; i++) {
        values[i] = dot_f32(points + i * dim, points + i * dim, dim) / 2 -
                    s->concentration * dot_f32(s->f, s->proposed + i * n, n);
        if (s->generators[i / in_group]->norms[i % in_group] == 0)
            values[i] = INFINITY; /* no signal is zero */
    }
    add_scaled_f32(gradients, 1, points, count * dim);
    return PLANTED_OK;
}

/* Sums the first two moments of g into `described` and `variances`. */
static void add_moments(Posterior *posterior, double weight, const float *g, int64_t n) {
    float *restrict squares = posterior->variances;
    add_scaled_f32(posterior->described, weight, g, n);
    for (int64_t i = 0; i < n; i++)
        squares[i] += (float)weight * g[i] * g[i];
}

/* Importance sampling. It also gives the chains their starts, by systematic resampling. */
static void average_over_bank(State *s, Posterior *posterior) {
    const Bank *bank = s->bank;
    for (int64_t j = 0; j < bank->count; j++)
        s->probabilities[j] = s->concentration * s->scores[j];
    softmax(s->probabilities, bank->count);
    double cumulative = 0;
    for (int64_t j = 0, started = 0; j < bank->count; j++) {
        if (s->probabilities[j] > negligible_probability)
            add_moments(posterior, s->probabilities[j], bank->units + j * bank->length,
                        bank->length);
        for (cumulative += s->probabilities[j];
             started < CHAINS && (double)started + 0.5 <= cumulative * CHAINS; started++) {
            COPY(s->chains.points + started * s->chains.dim, bank->latents + j * s->chains.dim,
                 s->chains.dim);
            COPY(s->current + started * bank->length, bank->units + j * bank->length, bank->length);
        }
    }
}

static planted_status average_over_chains(State *s, double amplitude, Posterior *posterior) {
    const int64_t n = s->bank->length;
    for (int64_t i = 0; i < s->chains.dim; i++)
        s->chains.preconditioner[i] = 1 / (1 + s->concentration * amplitude * s->sensitivities[i]);
    for (int step = 0; step <= STEPS_PER_ROUND; step++) {
        TRY((step ? chains_step : chains_restart)(&s->chains, negative_log_density, s));
        for (int64_t chain = 0; chain < CHAINS; chain++) {
            if (s->chains.accepted[chain]) COPY(s->current + chain * n, s->proposed + chain * n, n);
            if (step)
                add_moments(posterior, 1.0 / (CHAINS * STEPS_PER_ROUND), s->current + chain * n, n);
        }
    }
    return PLANTED_OK;
}

static planted_status denoise(void *state, const float *f, double noise_variance,
                              Posterior *posterior) {
    State *s = state;
    const int64_t n = s->bank->length;
    const double live = (double)s->bank->live;
    const Rows bank = bank_rows(s->bank, INT64_MAX);
    const bool from_bank = s->round < BANK_ROUNDS;
    if (from_bank) kernels()->dot_rows(&bank, NULL, f, s->scores);
    for (int64_t j = 0; s->round == 0 && j < bank.count; j++)
        s->amplitude = fmax(s->amplitude, s->scores[j]);
    const bool doubts_excess = s->round++ == 0 && s->doubts_start;

    const double mu = fmax(s->amplitude, least_amplitude * sqrt(noise_variance));
    const double excess = energy_beyond_noise(dot_f32(f, f, n) - square(mu), live, noise_variance),
                 residual = fmax(s->misfit * square(mu), doubts_excess ? 0 : excess);
    const double shrinkage = live * noise_variance / (residual + live * noise_variance),
                 data_weight = 1 - shrinkage;
    s->f = f;
    s->mu = mu;
    posterior->remainder = residual;
    s->concentration = mu * shrinkage / noise_variance;
    ZERO(posterior->described, n);
    ZERO(posterior->variances, n);
    if (from_bank)
        average_over_bank(s, posterior);
    else
        TRY(average_over_chains(s, mu, posterior));

    const float *g = posterior->described;
    s->amplitude = dot_f32(f, g, n);
    mix_f32(posterior->mean, shrinkage * mu, g, data_weight, f, n);
    posterior->divergence =
        live * data_weight + shrinkage * mu * s->concentration * fmax(0, 1 - dot_f32(g, g, n));
    for (int64_t i = 0; i < n; i++)
        posterior->variances[i] =
            (float)(data_weight * noise_variance +
                    square(shrinkage * mu) * fmax(0, posterior->variances[i] - square(g[i])));
    return PLANTED_OK;
}

static void draw(void *state, Rng *unused, float *draws) {
    const State *s = state;
    (void)unused;
    scale_f32(draws, s->mu, s->current, CHAINS * s->bank->length);
}

/* For a standard normal cotangent c, the mean square of (J'c)_i is |dg/dx_i|^2. */
static planted_status measure_sensitivities(const Job *job, State *s) {
    const int64_t dim = s->chains.dim,
                  batches = smaller(SENSITIVITY_BATCHES, s->bank->count / CHAINS);
    for (int64_t batch = 0; batch < batches; batch++) {
        draw_normals((RngKey){job->seed, PURPOSE_BANK, (uint64_t)batch + 1}, s->cotangents,
                     CHAINS * s->bank->length);
        TRY(run_generator(s, s->bank->latents + batch * CHAINS * dim, s->chains.gradients));
        for (int64_t i = 0; i < CHAINS * dim; i++)
            s->sensitivities[i % dim] +=
                square(s->chains.gradients[i]) / (double)(batches * CHAINS);
    }
    return PLANTED_OK;
}

static int count_groups(const planted_prior *prior, int threads) {
    if (prior->kind != PRIOR_NETWORK || network_size(&prior->network) < SHARED_SIZE_MIN) return 1;
    return threads >= GROUPS_MAX ? GROUPS_MAX : threads > 1 ? 2 : 1;
}

planted_status network_denoiser(const Job *job, const Bank *bank, double misfit, bool doubts_start,
                                Denoiser *denoiser) {
    Arena *arena = job->scratch;
    const int64_t block = CHAINS * bank->length, dim = bank->prior->latent_dim;
    State *s = NEW(arena, State, 1);
    TRY(job_memory(job));
    *s = (State){bank,
                 count_groups(bank->prior, job->threads),
                 .doubts_start = doubts_start,
                 .misfit = whitened_misfit(bank, misfit),
                 .sensitivities = NEW(arena, double, dim),
                 .proposed = NEW(arena, float, block),
                 .current = NEW(arena, float, block),
                 .cotangents = NEW(arena, float, block),
                 .scores = NEW(arena, float, bank->count),
                 .probabilities = NEW(arena, double, bank->count)};
    for (int group = 0; group < s->groups; group++)
        s->generators[group] =
            generator_create(arena, bank->prior, bank->whitener, CHAINS / s->groups, job->error);
    TRY(chains_create(&s->chains, CHAINS, dim, (RngKey){job->seed, PURPOSE_CHAINS, 0}, arena,
                      job->error));
    *denoiser = (Denoiser){denoise, draw, s};
    return measure_sensitivities(job, s);
}
