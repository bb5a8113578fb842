/* How much data a target error needs. */
#include "base/job.h"
#include "planted/theory.h"
#include "prior/prior.h"
#include "spike/schemas.h"
#include "spike/theory/spiked_matrix.h"

planted_options *planted_spike_plan_options_create(void) {
    return options_create(&spike_plan_schema);
}

/* PCA's cosine, or with `latents` above 0 that of an efficient estimator on the prior's range. */
static double cosine_from(Regime regime, double latents, double samples) {
    if (regime.model == MODEL_WISHART)
        regime.freedom = samples;
    else
        regime.noise /= sqrt(samples);
    return latents > 0 ? range_cosine(regime, latents, 1) : pca_cosine(regime, 1);
}

/* By bisection on the logarithm, over a range that keeps every product finite. The count need not
 * be whole. */
static double samples_for(Regime regime, double latents, double cosine) {
    double low = -300, high = 300;
    while (high - low > 1e-12) {
        const double middle = (low + high) / 2;
        if (cosine_from(regime, latents, exp(middle)) > cosine)
            high = middle;
        else
            low = middle;
    }
    return exp(high);
}

static planted_status plan(const Job *job, const planted_prior *prior) {
    const SpikePlanOptions *options = spike_plan_options(job->options);
    if (prior && (options->given.length || options->given.latent_dim))
        return BAD_CALL(job->error, "a prior takes the place "
                                    "of " OPTION("length") " and " OPTION("latent-dim"));
    if (!prior && !(options->given.length && options->given.latent_dim))
        return BAD_CALL(job->error, "%s is required without a prior",
                        options->given.length ? OPTION("latent-dim") : OPTION("length"));
    const double length = prior ? (double)prior->length : (double)options->length;
    const double latents =
        !prior ? (double)options->latent_dim
               : fmax(2, (double)(prior->kind == PRIOR_MIXTURE ? prior->mixture.rank
                                                               : prior->latent_dim));
    if (latents > length) return BAD_CALL(job->error, "the latent dimension is above the length");
    const SpikeModel model = options->model;
    const double amplitude = options->amplitude, noise = options->noise,
                 cosine = 1 - square(options->error) / 2;
    const Regime regime = {model, length, 0,
                           noise / (model == MODEL_WIGNER ? square(amplitude) : amplitude)};

    /* An estimate in a trained prior's range cannot pass the cosine `described`. A higher target
     * needs PCA's samples. */
    const double described = sqrt(1 - (prior ? fmin(prior_misfit(prior), 1) : 0)),
                 by_pca = samples_for(regime, 0, cosine);
    const double by_prior = cosine < described
                                ? fmin(by_pca, samples_for(regime, latents, cosine / described))
                                : by_pca;
    if (described < 1)
        result_warn(job->result, "for a trained prior this is a rough upper estimate: it counts "
                                 "every latent as unknown, and the misfit as lost");
    const double centering = model == MODEL_WISHART;
    result_text(job->result, &spike_plan_keys.model, choice_name(CHOICES(SPIKE_MODELS), model));
    result_number(job->result, &spike_plan_keys.cosine, cosine);
    result_number(job->result, &spike_plan_keys.samples, ceil(by_prior) + centering);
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
