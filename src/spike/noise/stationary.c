#include "spike/noise/stationary.h"

#include "spike/noise/autoregression.h"

/* The first rounds impute from the noise alone. Their fits are crude, and a false component that
 * was imputed with would confirm itself. See bench/spike_constants.py. */
enum { NOISE_ONLY_ROUNDS = 3 };

/* A spike that the autoregression first took for noise grows as the fit lets go of it. The rounds
 * go on while its eigenvalue gains this share, which is its sampling error in 200 rows. */
static const double growth_min = 0.1;

/* Whitening may push a weak spike below the noise's edge, so by convention one in this many may
 * go. */
enum { COMPONENTS_PER_LOSS = 4 };

/* Whether one spike explains what correlation there is. Stationary noise never has rank one, unless
 * it is an offset of each row. */
static planted_status one_spike_explains(NoiseFit *fit, bool *explains) {
    Samples *s = fit->samples;
    const Whitener *whitener = &fit->columns.whitener;
    Diagnostics diagnostics = fit->diagnostics;
    Components smooth;
    TRY(diagnostics_create(s, &diagnostics));
    diagnostics.cells_max = fit->diagnostics.cells_max;
    diagnostics.correlated = fit->diagnostics.correlated;
    if (fit->components.count > 1)
        TRY(diagnose_noise(s, whitener, &fit->components, 1, &diagnostics));
    if (diagnostics.correlated && fit->components.count <= 1) {
        TRY(components_create(s, 1, &smooth));
        TRY(find_smooth_component(s, whitener, &smooth));
        TRY(diagnose_noise(s, whitener, &smooth, smooth.count, &diagnostics));
    }
    *explains = !diagnostics.correlated;
    return PLANTED_OK;
}

static LevelChoice stationary_columns(const NoiseFit *fit) {
    return fit->columns.uneven ? fit->settings->columns : LEVELS_EVEN;
}

/* Several components may explain the correlation too. Spikes still stand out after an
 * autoregression has whitened the rows, whereas the sine and cosine of mains hum do not. */
static planted_status components_survive(NoiseFit *fit, bool *survive) {
    Samples *s = fit->samples;
    Autoregression trial;
    Components after;
    TRY(autoregression_create(s, &trial));
    TRY(components_create(s, fit->components.capacity, &after));
    TRY(autoregression_fit(s, stationary_columns(fit), NULL, false, &trial));
    TRY(find_components(s, all_sets(s), &trial.whitener, &after));
    *survive = after.count >= fit->components.count - fit->components.count / COMPONENTS_PER_LOSS;
    return PLANTED_OK;
}

planted_status test_correlation(NoiseFit *fit, bool *correlated) {
    const ArenaBlock *mark = fit->samples->job->scratch->newest;
    bool explained = false;
    TRY(one_spike_explains(fit, &explained));
    if (!explained && !fit->diagnostics.correlated) TRY(components_survive(fit, &explained));
    *correlated = !explained;
    arena_rewind(fit->samples->job->scratch, mark);
    return PLANTED_OK;
}

static planted_status keep_stationary(NoiseFit *fit, Autoregression *model) {
    if (fit->settings->columns != LEVELS_EVEN)
        TRY(even_out_residuals(fit->samples, &fit->components, &model->whitener));
    fit->model->base = fit->model->whitener = model->whitener;
    fit->model->uneven_columns = model->uneven_columns;
    fit->model->stationary = true;
    fit->model->interior = model->interior;
    fit->model->spikes.found = 0;
    return PLANTED_OK;
}

planted_status fit_stationary(NoiseFit *fit) {
    Samples *s = fit->samples;
    Components *spikes = &fit->components;
    Autoregression model;
    LevelChoice columns = stationary_columns(fit);
    samples_drop_unshared_columns(s);
    spikes->capacity = (int)smaller(spikes->capacity, SPIKES_MAX);
    TRY(autoregression_create(s, &model));
    for (int round = 1;; round++) {
        const double before = model.log_level,
                     top = round > 1 && spikes->count ? spikes->values[0] : 0;
        bool converged = false;
        TRY(autoregression_fit(s, columns, round > 1 ? spikes : NULL, true, &model));
        if (round > 1 && !model.uneven_columns) columns = LEVELS_EVEN;
        if (round == 1) TRY(diagnose_noise(s, &model.whitener, NULL, 0, &fit->diagnostics));
        if (round == 1) TRY(weigh_whole_rows(fit, &model.whitener));
        TRY(find_components(s, all_sets(s), &model.whitener, spikes));
        TRY(discard_waves(s, spikes));
        if (round <= NOISE_ONLY_ROUNDS + 1)
            fit->strong = round > NOISE_ONLY_ROUNDS ? strong_components(spikes) : 0;
        if (samples_miss_cells(s)) TRY(impute_beside_components(fit, &model.whitener, fit->strong));
        TRY(diagnose_noise(s, &model.whitener, spikes, spikes->count, &fit->diagnostics));
        TRY(weigh_rows(fit, weights_tolerance, &converged));
        const bool growing = spikes->count && spikes->values[0] > (1 + growth_min) * top;
        if (round == IMPUTATION_ROUNDS_MAX ||
            (round > 1 && converged && !growing &&
             (!samples_miss_cells(s) || imputation_is_done(s, round - NOISE_ONLY_ROUNDS)) &&
             fabs(model.log_level - before) < level_tolerance))
            return keep_stationary(fit, &model);
    }
}
