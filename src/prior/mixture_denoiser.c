/* Cluster j explains f as N(mu mean_j, s^2 I + mu^2 S_j), so the posterior is a mixture of Wiener
 * filters, in closed form. */
#include "linalg/vectors.h"
#include "prior/denoiser.h"

/* Clusters with a smaller posterior probability are skipped. Even CLUSTERS_MAX of them hold 1%. */
static const double negligible_probability = 1e-5;

/* In units of the noise. Repeated estimates of a faint amplitude drift towards zero, where the data
 * no longer count. No test could find a signal fainter than this. */
static const double least_amplitude = 3;

typedef struct {
    Mixture mixture;
    double live, amplitude; /* mu; 0 until the first call */
    float *scores;          /* clusters x rank: f - mu mean, along each factor */
    double *outside;        /* each cluster's variance of the signal across its factors */
    double *probabilities;
    float *estimate;
    double mu, noise_variance; /* of the latest call */
} State;

static double log_evidence(State *s, int64_t j, const float *f, double mu, double noise_variance) {
    const Mixture *m = &s->mixture;
    const Rows factors = mixture_factors(m, j);
    float *scores = s->scores + j * m->rank;
    mix_f32(s->estimate, 1, f, -mu, m->means + j * m->length, m->length);
    kernels()->dot_rows(&factors, NULL, s->estimate, scores);
    const double across = fmax(1, s->live - (double)m->rank),
                 energy = fmax(0, dot_f32(s->estimate, s->estimate, m->length) -
                                      dot_f32(scores, scores, m->rank));
    s->outside[j] = fmax(square(mu) * m->remainders[j],
                         energy_beyond_noise(energy, across, noise_variance) / across);
    double deviance =
        energy / (noise_variance + s->outside[j]) + across * log(noise_variance + s->outside[j]);
    for (int64_t l = 0; l < m->rank; l++) {
        double variance =
            noise_variance + fmax(s->outside[j], square(mu) * m->variances[j * m->rank + l]);
        deviance += square(scores[l]) / variance + log(variance);
    }
    return logf(m->weights[j]) - deviance / 2;
}

/* Adds cluster j's share of the mean, of the second moments and of the filters' trace. */
static void add_cluster(State *s, int64_t j, const float *f, double mu, double noise_variance,
                        Posterior *posterior) {
    const Mixture *m = &s->mixture;
    const int64_t n = m->length;
    const Rows factors = mixture_factors(m, j);
    const double probability = s->probabilities[j],
                 outer_gain = s->outside[j] / (s->outside[j] + noise_variance);
    float *moments = posterior->variances, *estimate = s->estimate, moves[RANK_MAX],
          spreads[RANK_MAX];
    posterior->divergence += probability * s->live * outer_gain;
    posterior->remainder += probability * s->live * s->outside[j];
    for (int64_t l = 0; l < m->rank; l++) {
        double variance = square(mu) * m->variances[j * m->rank + l],
               extra_gain = fmax(0, variance / (variance + noise_variance) - outer_gain);
        spreads[l] = (float)(probability * extra_gain * noise_variance);
        moves[l] = (float)extra_gain * s->scores[j * m->rank + l];
        posterior->divergence += probability * extra_gain;
    }
    kernels()->add_squared_rows(&factors, spreads, moments);
    scale_f32(estimate, (1 - outer_gain) * mu, m->means + j * n, n);
    kernels()->add_rows(&factors, NULL, moves, estimate);
    add_scaled_f32(posterior->described, probability, estimate, n);
    add_scaled_f32(estimate, outer_gain, f, n);

    /* Welford's update, because at low noise the estimates dwarf their differences. */
    double before = 0;
    for (int64_t earlier = 0; earlier < j; earlier++)
        before += s->probabilities[earlier];
    const double share = probability / (before + probability);
    add_scaled_f32(estimate, -1, posterior->mean, n);
    add_scaled_f32(posterior->mean, share, estimate, n);
    posterior->divergence += before * share * dot_f32(estimate, estimate, n) / noise_variance;
    for (int64_t i = 0; i < n; i++)
        moments[i] += (float)(before * share * square(estimate[i]) +
                              probability * outer_gain * noise_variance);
}

static planted_status denoise(void *state, const float *f, double noise_variance,
                              Posterior *posterior) {
    State *s = state;
    const Mixture *m = &s->mixture;
    const int64_t n = m->length;
    double mu = fmax(s->amplitude, least_amplitude * sqrt(noise_variance));
    for (const float *mean = m->means; s->amplitude == 0 && mean < m->means + m->clusters * n;
         mean += n)
        mu = fmax(mu, dot_f32(f, mean, n) / sqrt(dot_f32(mean, mean, n)));
    for (int64_t j = 0; j < m->clusters; j++)
        s->probabilities[j] = log_evidence(s, j, f, mu, noise_variance);
    softmax(s->probabilities, m->clusters);

    ZERO(posterior->mean, n);
    ZERO(posterior->described, n);
    ZERO(posterior->variances, n);
    posterior->divergence = posterior->remainder = 0;
    s->mu = mu;
    s->noise_variance = noise_variance;
    for (int64_t j = 0; j < m->clusters; j++) {
        if (s->probabilities[j] > negligible_probability)
            add_cluster(s, j, f, mu, noise_variance, posterior);
        else
            s->probabilities[j] = 0;
    }
    s->amplitude =
        sqrt(dot_f32(posterior->mean, posterior->mean, n) + noise_variance * posterior->divergence);
    return PLANTED_OK;
}

/* Clusters by systematic sampling, and in each a pair of opposite deviations, so that a few draws
 * already have nearly the right mean. */
static void draw(void *state, Rng *rng, float *draws) {
    const State *s = state;
    const Mixture *m = &s->mixture;
    const int64_t n = m->length, pairs = POSTERIOR_DRAWS / 2;
    const double offset = rng_uniform(rng);
    double cumulative = s->probabilities[0];
    for (int64_t pair = 0, j = 0; pair < pairs; pair++) {
        while (j + 1 < m->clusters && cumulative * (double)pairs < (double)pair + offset)
            cumulative += s->probabilities[++j];
        const Rows factors = mixture_factors(m, j);
        const double rest = s->outside[j] + s->noise_variance;
        float scores[2][RANK_MAX];
        for (int64_t l = 0; l < m->rank; l++) {
            const double own =
                             fmax(0, square(s->mu) * m->variances[j * m->rank + l] - s->outside[j]),
                         gain = own / (own + rest), center = gain * s->scores[j * m->rank + l],
                         deviation = sqrt(gain * rest) * rng_normal(rng);
            scores[0][l] = (float)(center + deviation);
            scores[1][l] = (float)(center - deviation);
        }
        for (int side = 0; side < 2; side++, draws += n) {
            scale_f32(draws, s->mu, m->means + j * n, n);
            kernels()->add_rows(&factors, NULL, scores[side], draws);
        }
    }
}

/* A Gaussian's tails are too short for real signals. Many clusters make up for that by themselves,
 * until a whitener magnifies what was rare in the examples. */
static bool needs_tails(const Bank *bank) {
    enum { FEW_CLUSTERS = 8 }; /* bench/prior_constants.py varies it */
    return bank->prior->mixture.clusters <= FEW_CLUSTERS ||
           (bank->whitener && !whitener_is_diagonal(bank->whitener));
}

planted_status mixture_denoiser(const Job *job, const Bank *bank, Denoiser *denoiser) {
    Arena *arena = job->scratch;
    Mixture whitened = bank->prior->mixture;
    if (bank->whitener)
        TRY(mixture_whiten(&bank->prior->mixture, bank->whitener, &whitened, arena, job->error));
    Mixture m = whitened;
    if (needs_tails(bank)) TRY(mixture_lengthen_tails(&whitened, &m, arena, job->error));
    State *s = NEW(arena, State, 1);
    TRY(job_memory(job));
    *s = (State){m,
                 (double)bank->live,
                 0,
                 NEW(arena, float, m.clusters *m.rank),
                 NEW(arena, double, m.clusters),
                 NEW(arena, double, m.clusters),
                 .estimate = NEW(arena, float, m.length)};
    *denoiser = (Denoiser){denoise, draw, s};
    return job_memory(job);
}
