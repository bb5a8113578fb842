#include "spike/noise/stationary.h"

#include "linalg/vectors.h"
#include "spike/noise/autoregression.h"

/* The first rounds impute from the noise alone. Their fits are crude, and a false component that
 * was imputed with would confirm itself. See bench/spike_constants.py. */
enum { NOISE_ONLY_ROUNDS = 3 };

/* A spike that the autoregression first took for noise grows as the fit lets go of it. The rounds
 * go on while its eigenvalue gains this share, which is its sampling error in 200 rows. */
static const double growth_min = 0.1;

/* Two estimates are of one spike if they share over half of their energy. */
static const double same_spike_share = 0.5;

static planted_status keep_stationary(NoiseFit *fit, Autoregression *model) {
    if (fit->settings->columns != LEVELS_EVEN)
        TRY(even_out_residuals(fit->samples, &fit->components, &model->whitener));
    fit->model->base = fit->model->whitener = model->whitener;
    fit->model->uneven_columns = model->uneven_columns;
    fit->model->stationary = true;
    fit->model->interior = model->interior;

    return PLANTED_OK;
}

/* A local spike makes its columns loud, and scales that were fitted to it bend its estimate, so
 * they would stay. This tries whether the columns are even beside the spikes that even columns
 * show. A lone loud column would pass for one of those, so the first must be the spike that was
 * found. */
static planted_status even_beside_spikes(NoiseFit *fit, const Whitener *uneven, bool *even) {
    Samples *s = fit->samples;
    const ArenaBlock *mark = s->job->scratch->newest;
    Autoregression trial;
    Components spikes;
    TRY(try_autoregression(fit, LEVELS_EVEN, &trial, &spikes));
    spikes.count =
        (int)smaller(spikes.count, smaller(fit->components.count, fit->settings->spikes));
    RowSpikes found, shown;
    TRY(row_spikes_create(s->job, uneven, &fit->components, &found));
    TRY(row_spikes_create(s->job, &trial.whitener, &spikes, &shown));
    *even = spikes.count > 0 &&
            squared_cosine_f32(found.shapes.data, shown.shapes.data, s->length) > same_spike_share;
    if (*even) TRY(autoregression_fit(s, LEVELS_AUTO, &spikes, false, &trial));
    *even &= !trial.uneven_columns;
    arena_rewind(s->job->scratch, mark);
    return PLANTED_OK;
}

planted_status fit_stationary(NoiseFit *fit) {
    Samples *s = fit->samples;
    Components *spikes = &fit->components;
    Autoregression model;
    LevelChoice columns = stationary_columns(fit);
    fit->components_are_final = false;
    samples_drop_unshared_columns(s);
    if (s->set_count > 1 || fit->settings->model == NOISE_AUTO)
        spikes->capacity = first_capacity(fit->settings);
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
        bool even = false;
        if (round == 1 && model.uneven_columns && columns == LEVELS_AUTO && spikes->count > 0)
            TRY(even_beside_spikes(fit, &model.whitener, &even));
        if (even) columns = LEVELS_EVEN;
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
