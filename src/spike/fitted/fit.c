#include "spike/fitted/fit.h"

#include "linalg/vectors.h"
#include "spike/fitted/evenness.h"
#include "spike/fitted/fitted_outputs.h"
#include "spike/fitted/learn_remainder.h"
#include "spike/fitted/learned_means.h"

/* A shorter sample has too few frequencies to tell a remainder from the noise. */
enum { REMAINDER_COLUMNS_MIN = 16 };

/* The expected cosine between the whitened direction and its spike. */
static double whitened_cosine(const Problem *problem, const Solution *solution) {
    const Regime regime = regime_of(problem->observation);
    if (solution->cosine > 0) return solution->cosine;
    const double of_pca = pca_cosine(regime, solution->spike);
    return solution->latent ? fmax(of_pca, range_cosine(regime, (double)problem->prior->latent_dim,
                                                        solution->spike))
                            : of_pca;
}

/* The same in the user's coordinates. Unlike the reported one, it does not wait for a finding. */
static double expected_cosine(const Problem *problem, const Solution *solution) {
    const Estimate *e = &solution->estimate;
    const int64_t n = problem->observation->length;
    if (!e->has_error) return whitened_cosine(problem, solution);
    const double known = dot(e->mean, e->mean, n);
    return known > 0 ? sqrt(known / (known + mean_of(e->variances, n) * (double)n)) : 0;
}

/* The posterior mean of a symmetric matrix is the sum of its spikes' outer products. */
static planted_status denoise_wigner(const Problem *problem, const Solution *solutions) {
    const Job *job = problem->job;
    const planted_matrix estimates = matrix_in(job->result, &spike_keys.estimates);
    const planted_type type = problem->observation->samples.sets[DATA].matrix.type;
    const int64_t n = problem->observation->length;
    double *means = CLONE(job->scratch, double, estimates.data, estimates.rows *n),
           *row = NEW(job->scratch, double, n);
    void *cells = result_new_matrix(job->result, &spike_keys.denoised, type, n, n);
    TRY(job_memory(job));
    for (int64_t k = 0; k < estimates.rows; k++)
        rescale(means + k * n, expected_cosine(problem, solutions + k), n);
    for (int64_t i = 0; i < n; i++) {
        double *sum = type == PLANTED_FLOAT64 ? (double *)cells + i * n : ZERO(row, n);
        for (int64_t k = 0; k < estimates.rows; k++)
            add_scaled(sum, means[k * n + i], means + k * n, n);
        if (type == PLANTED_FLOAT32) narrow((float *)cells + i * n, sum, n);
    }
    return PLANTED_OK;
}

static planted_status copy_model(const Observation *o, planted_recovery *r) {
    const planted_matrix estimates = matrix_in(o->job->result, &spike_keys.estimates);
    const Whitener *w = &o->noise_model.whitener;
    const DataMatrix *data = &o->samples.sets[DATA];
    const int64_t n = o->length;
    r->shape = o->samples.shape;
    r->length = n;
    r->count = (int)estimates.rows;
    r->estimates = CLONE(&r->arena, double, estimates.data, r->count *n);
    r->mean = CLONE(&r->arena, double, data->mean, n);
    r->clean_mean = CLONE(&r->arena, double, data->mean, n);
    r->noise = o->unit * o->noise;
    r->uneven_rows = o->noise_model.uneven_rows;
    r->whitener = *w;
    r->whitener.taps = CLONE(&r->arena, float, w->taps, w->bands *n);
    r->whitener.factors = CLONE(&r->arena, float, w->factors, w->factor_count *n);
    TRY(arena_check(&r->arena, o->job->error));
    /* The fit scaled columns up for the zeros in their missing cells, which a row model fills. */
    for (int64_t j = 0; has_zeroed_cells(data) && w->bands && j < n; j++)
        r->whitener.taps[j] *= (float)sqrt(data->presence[j]);
    return PLANTED_OK;
}

/* A loading of squared norm L and cosine c has the squared error L (1/c^2 - 1). No estimate takes
 * more degrees of freedom than there are columns, which bounds that by PCA's, (1 + 1/L) n/N. */
static planted_status set_shrinkages(const Problem *problem, const Solution *solutions,
                                     FittedRows *fitted) {
    const Observation *o = problem->observation;
    planted_recovery *r = fitted->recovery;
    const int64_t n = r->length;
    float *loading = NEW(o->job->scratch, float, 2 * n), *white = loading + n;
    TRY(job_memory(o->job));
    for (int k = 0; k < r->count; k++) {
        r->shrinkages[k] = expected_cosine(problem, solutions + k);
        kernels()->narrow(loading, r->estimates + k * n, NULL, r->shrinkages[k] / r->noise, n);
        whiten(&r->whitener, loading, white);
        const double energy = dot_f32(white, white, n);
        if (energy == 0) continue;
        const double cosine = whitener_is_diagonal(&r->whitener)
                                  ? r->shrinkages[k]
                                  : whitened_cosine(problem, solutions + k);
        fitted->errors[k] = fmin(energy * (1 / square(cosine) - 1),
                                 (1 + 1 / energy) * (double)o->active_count / o->freedom);
    }
    return PLANTED_OK;
}

/* Every row holds a steady signal alike, so all have one posterior mean. They are scored against
 * the background's mean, or else zero. */
static planted_status set_steady(const Problem *problem, const Solution *solution,
                                 FittedRows *fitted) {
    const Samples *s = &problem->observation->samples;
    planted_recovery *r = fitted->recovery;
    const double cosine = expected_cosine(problem, solution);
    fitted->offset = NEW(s->job->scratch, float, r->length);
    TRY(job_memory(s->job));
    for (int64_t j = 0; j < r->length; j++) {
        r->mean[j] = s->set_count > 1 ? s->sets[BACKGROUND].mean[j] : 0;
        if (s->active[j] > 0) r->clean_mean[j] = r->mean[j] + cosine * r->estimates[j];
    }
    kernels()->narrow(fitted->offset, s->sets[DATA].mean, r->mean, 1 / r->noise, r->length);
    return PLANTED_OK;
}

/* Only with `components auto` is all that is not white noise known to be signal. */
static bool may_have_remainder(const Observation *o) {
    return o->settings->components == 0 && o->samples.set_count == 1 &&
           !o->noise_model.stationary && whitener_is_diagonal(&o->noise_model.whitener) &&
           o->active_count >= REMAINDER_COLUMNS_MIN;
}

static planted_status fit_varying(const Problem *problem, const Solution *solutions,
                                  FittedRows *fitted, bool denoises) {
    const Observation *o = problem->observation;
    TRY(set_shrinkages(problem, solutions, fitted));
    if (!learns_priors(o)) return PLANTED_OK;
    if (may_have_remainder(o)) TRY(reconsider_levels(fitted));
    if (!denoises) return PLANTED_OK;
    if (may_have_remainder(o)) TRY(learn_remainder(fitted));
    return o->settings->center ? denoise_mean(o, fitted->recovery) : PLANTED_OK;
}

static planted_status fit_wishart(const Problem *problem, const Solution *solutions,
                                  planted_recovery *r, bool denoises) {
    Observation *o = problem->observation;
    FittedRows fitted = {o, .recovery = r};
    TRY(copy_model(o, r));
    fill_empty_columns(o, r);
    r->is_unfounded = r->count > 0 && solutions[0].is_unfounded;
    TRY(o->settings->steady ? set_steady(problem, solutions, &fitted)
                            : fit_varying(problem, solutions, &fitted, denoises));
    return report_fitted_rows(&fitted);
}

planted_status fit_recovery(const Problem *problem, const Solution *solutions,
                            planted_recovery *recovery) {
    const SpikeOptions *options = problem->options;
    if (!recovery && !options->with_scores && !options->with_denoised) return PLANTED_OK;
    if (options->model == MODEL_WIGNER) return denoise_wigner(problem, solutions);
    if (recovery) return fit_wishart(problem, solutions, recovery, true);
    planted_recovery passing = {0};
    const planted_status status = fit_wishart(problem, solutions, &passing, options->with_denoised);
    arena_release(&passing.arena);
    return status;
}
