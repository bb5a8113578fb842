/* How much data a target error needs. */
#include "base/job.h"
#include "planted/theory.h"
#include "spike/schemas.h"
#include "spike/theory/architecture.h"

planted_options *planted_spike_plan_options_create(void) {
    return options_create(&spike_plan_schema);
}

/* What the user knows of the prior. */
typedef struct {
    double length, latents;
    Architecture network; /* no layers unless state evolution applies */
} Knowledge;

/* State evolution is solved to about this share of its error, so a closer search is in vain. */
static const double error_tolerance = 1e-7;

/* The logarithm of any count of samples lies within this, and keeps every product finite. */
static const double log_samples_max = 300;

/* The spike is 1 throughout. The count of samples need not be whole. */
static Regime with_samples(Regime regime, double samples) {
    if (regime.model == MODEL_WISHART)
        regime.freedom = samples;
    else
        regime.noise /= sqrt(samples);
    return regime;
}

/* For PCA, or with `latents` above 0 for the oracle; by bisection on the logarithm. */
static double samples_for(Regime regime, double latents, double cosine) {
    double low = -log_samples_max, high = log_samples_max;
    while (high - low > 1e-12) {
        const double middle = (low + high) / 2;
        const Regime trial = with_samples(regime, exp(middle));
        if ((latents > 0 ? range_cosine(trial, latents, 1) : pca_cosine(trial, 1)) > cosine)
            high = middle;
        else
            low = middle;
    }
    return exp(high);
}

/* The logarithm of the squared sine over its target. It is 0 at the count of samples sought. */
static double shortfall(const Architecture *network, Regime regime, double log_samples,
                        double target) {
    return log(posterior_squared_sine(network, with_samples(regime, exp(log_samples)), 1) / target);
}

/* Zero if the prior's mean is close enough. Otherwise the error is about inversely proportional to
 * the samples, so the search takes Newton's step for that law, and doubles it until it has passed
 * the target. It then closes in by false position, in the Illinois form. */
static double samples_by_state_evolution(const Architecture *network, Regime regime, double error) {
    const double target = square(error) * (1 - square(error) / 4);
    if (posterior_squared_sine(network, with_samples(regime, 1), 0) <= target) return 0;
    double at = log(error_per_parameter(with_samples(regime, 1), 1) * (double)network->widths[0] /
                    target),
           gap = shortfall(network, regime, at, target), other = at, other_gap = gap, stride = 1;
    while (fabs(gap) > error_tolerance && fabs(at) < log_samples_max) {
        const bool is_bracketed = gap * other_gap < 0;
        if (is_bracketed && fabs(at - other) < error_tolerance) return exp(fmax(at, other));
        const double next = at + gap * (is_bracketed ? (other - at) / (gap - other_gap) : stride),
                     next_gap = shortfall(network, regime, next, target);
        if (next_gap * gap < 0) {
            other = at;
            other_gap = gap;
        } else {
            other_gap /= 2;
            stride *= 2;
        }
        at = next;
        gap = next_gap;
    }
    return exp(at);
}

static planted_status read_network(const Job *job, const char *text, Knowledge *known) {
    Shape widths;
    if (!shape_parse(text, &widths) || widths.axes < 2 || widths.extent[0] < 2)
        return BAD_CALL(job->error,
                        OPTION("network") " takes widths such as 30,250,1700, the first of them 2 "
                                          "or more, not '%s'",
                        text);
    *known = (Knowledge){(double)widths.extent[widths.axes - 1], (double)widths.extent[0],
                         architecture_of_widths(&widths)};
    return PLANTED_OK;
}

static planted_status read_knowledge(const Job *job, const planted_prior *prior, Knowledge *known) {
    const SpikePlanOptions *options = spike_plan_options(job->options);
    if (prior && options->network)
        return BAD_CALL(job->error, "give either a prior or " OPTION("network"));
    if ((prior || options->network) && (options->given.length || options->given.latent_dim))
        return BAD_CALL(job->error,
                        "%s takes the place of " OPTION("length") " and " OPTION("latent-dim"),
                        prior ? "a prior" : OPTION("network"));
    if (options->network) return read_network(job, options->network, known);
    if (prior) {
        const int64_t latents =
            prior->kind == PRIOR_MIXTURE ? prior->mixture.rank : prior->latent_dim;
        *known = (Knowledge){(double)prior->length, fmax(2, (double)latents),
                             architecture_if_random(prior)};
        return PLANTED_OK;
    }
    *known = (Knowledge){.length = (double)options->length, .latents = (double)options->latent_dim};
    return options->given.length && options->given.latent_dim
               ? PLANTED_OK
               : BAD_CALL(job->error, "%s is required without a prior or " OPTION("network"),
                          options->given.length ? OPTION("latent-dim") : OPTION("length"));
}

/* Half of a layer's units are on, so a narrow one loses part of the latent. */
static bool has_narrow_layer(const Architecture *network) {
    for (int layer = 1; layer <= network->layers; layer++)
        if (network->widths[layer] <= 2 * network->widths[0]) return true;
    return false;
}

static double samples_with_prior(const Job *job, const Knowledge *known, double misfit,
                                 Regime regime) {
    const double error = spike_plan_options(job->options)->error, cosine = 1 - square(error) / 2;
    result_text(job->result, &spike_plan_keys.theory,
                known->network.layers ? "state_evolution" : "tangent_space");
    if (has_narrow_layer(&known->network))
        result_warn(job->result, "a layer has at most twice as many units as the latent, so in low "
                                 "noise the solvers may need several times these samples");
    if (known->network.layers) return samples_by_state_evolution(&known->network, regime, error);
    if (misfit > 0)
        result_warn(job->result, "for a trained prior this is a rough upper estimate: it counts "
                                 "every latent as unknown, and the misfit as lost");
    /* An estimate in a trained prior's range cannot pass this cosine. */
    const double described = sqrt(1 - fmin(misfit, 1));
    return cosine < described ? samples_for(regime, known->latents, cosine / described) : INFINITY;
}

static planted_status plan(const Job *job, const planted_prior *prior) {
    const SpikePlanOptions *options = spike_plan_options(job->options);
    Knowledge known;
    TRY(read_knowledge(job, prior, &known));
    if (known.latents > known.length)
        return BAD_CALL(job->error, "the latent dimension is above the length");
    const SpikeModel model = options->model;
    const double amplitude = options->amplitude, noise = options->noise,
                 cosine = 1 - square(options->error) / 2;
    const Regime regime = {model, known.length, 0,
                           noise / (model == MODEL_WIGNER ? square(amplitude) : amplitude)};
    const double by_pca = samples_for(regime, 0, cosine),
                 by_prior =
                     fmin(by_pca,
                          samples_with_prior(job, &known, prior ? prior_misfit(prior) : 0, regime));
    if (by_prior == 0)
        result_warn(job->result, "the prior's mean meets this target without any data");
    const double centering = model == MODEL_WISHART;
    result_text(job->result, &spike_plan_keys.model, choice_name(CHOICES(SPIKE_MODELS), model));
    result_number(job->result, &spike_plan_keys.cosine, cosine);
    result_number(job->result, &spike_plan_keys.samples, fmax(1, ceil(by_prior)) + centering);
    result_number(job->result, &spike_plan_keys.pca_samples, ceil(by_pca) + centering);
    result_number(job->result, &spike_plan_keys.pca_threshold,
                  ceil(samples_for(regime, 0, 0)) + centering);
    if (model == MODEL_WIGNER) {
        result_number(job->result, &spike_plan_keys.largest_noise, noise / sqrt(by_prior));
        result_number(job->result, &spike_plan_keys.pca_largest_noise, noise / sqrt(by_pca));
    }
    return PLANTED_OK;
}

planted_status planted_spike_plan(const planted_prior *prior, const planted_options *options,
                                  planted_result **result, planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &spike_plan_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? plan(&job, prior) : status);
}
