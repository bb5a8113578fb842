/* Chooses the simplest noise model that the rows allow, and fits it.
 *
 * Plain white noise costs one pass. Otherwise flaws go first, and then the rows are fitted as white
 * noise beside a few spikes. Only if neighbours are still correlated is the noise stationary.
 *
 * A new model is a name in NOISE_MODELS, a file whose function sets the model's whitener, and a
 * case in `fit_chosen`. For `auto` to choose it, its test goes in `choose_and_fit`. */
#include "spike/noise/model.h"

#include "spike/noise/spikes.h"
#include "spike/noise/stationary.h"
#include "spike/noise/white.h"

/* Diagnostics that can only lead to a warning look at this many cells, which give a correlation
 * with a standard error of 0.004. */
enum { WARNING_CELLS = 1 << 16 };

/* A strong spike shows at a glance, and then the rows must be diagnosed again without it. So large
 * data are first seen in one row of sixteen, if that leaves at least so many cells. */
enum { ROWS_PER_GLANCED = 16, GLANCE_CELLS_MIN = 1 << 18 };

static bool looks_plain(const NoiseFit *fit) {
    const Diagnostics *diagnostics = &fit->diagnostics;
    return !fit->columns.uneven && !diagnostics->uneven_rows && !diagnostics->correlated &&
           !diagnostics->heavy_tails && !diagnostics->dependent_rows &&
           !samples_miss_cells(fit->samples) && fit->settings->rows != LEVELS_UNEVEN;
}

static planted_status take_first_look(NoiseFit *fit) {
    const Samples *s = fit->samples;
    const int64_t cells = s->sets[DATA].all_rows / ROWS_PER_GLANCED * s->length;
    if (cells >= GLANCE_CELLS_MIN && s->set_count == 1 && !fit->diagnostics.cells_max) {
        fit->diagnostics.cells_max = cells;
        TRY(diagnose_whole_rows(fit));
        fit->diagnostics.cells_max = 0;
        fit->has_only_glanced = !looks_plain(fit);
    }
    return fit->has_only_glanced ? PLANTED_OK : diagnose_whole_rows(fit);
}

/* The commonest reason for rows not to look plain is that they hold a spike, so that is tried
 * first. */
static planted_status fit_uncorrelated(NoiseFit *fit) {
    bool plain = false, changed = false;
    TRY(plain_beside_spikes(fit, &plain));
    if (plain) return PLANTED_OK;
    if (!fit->samples->keep_outliers) TRY(samples_find_flaws(fit->samples, &changed));
    if (changed || fit->has_only_glanced) TRY(diagnose_whole_rows(fit));
    return fit_white(fit);
}

static planted_status fit_chosen(NoiseFit *fit, NoiseChoice choice) {
    fit->model->kind = choice;
    switch (choice) {
    case NOISE_STATIONARY: return fit_stationary(fit);
    case NOISE_AUTO:
    case NOISE_FACTORS: /* they are added later, to whichever model was fitted */
    case NOISE_WHITE: break;
    }
    fit->model->kind = NOISE_WHITE;
    return keep_white(fit);
}

static planted_status choose_and_fit(NoiseFit *fit) {
    const NoiseSettings *settings = fit->settings;
    bool correlated = false;
    TRY(take_first_look(fit));
    if (!looks_plain(fit)) {
        TRY(fit_uncorrelated(fit));
        if (settings->model == NOISE_AUTO) TRY(test_correlation(fit, &correlated));
        if (settings->is_open) TRY(discount_smooth_spikes(fit));
    }
    TRY(fit_chosen(fit, correlated && !settings->as_given ? NOISE_STATIONARY : settings->model));
    fit->model->unmodelled =
        settings->as_given &&
        (correlated || (settings->rows == LEVELS_AUTO && fit->diagnostics.uneven_rows));
    return PLANTED_OK;
}

planted_status fit_noise(Samples *s, const NoiseSettings *settings, NoiseModel *model) {
    const Job *job = s->job;
    const DataMatrix *data = &s->sets[DATA];
    *model = (NoiseModel){*settings, .kept_share = 1};
    NoiseFit fit = {s,
                    model,
                    settings,
                    {s, all_sets(s), settings->columns, normal_kurtosis, .base = &model->base},
                    .base_taps = NEW(job->scratch, float, s->length)};
    TRY(components_create(s,
                          s->set_count > 1
                              ? (int)larger(NOISE_FACTORS_MAX, first_capacity(settings))
                              : first_capacity(settings),
                          &fit.components));
    TRY(diagnostics_create(s, &fit.diagnostics));
    if (settings->as_given && settings->rows != LEVELS_UNEVEN)
        fit.diagnostics.cells_max = WARNING_CELLS;
    TRY(choose_and_fit(&fit));
    if (s->set_count == 1) model->spikes = fit.components;
    if (!fit.components_are_final) model->spikes.converged = 0;
    model->still_correlated = !model->stationary && fit.diagnostics.correlated;
    model->heavy_tails = fit.diagnostics.heavy_tails;
    model->rare_events = fit.diagnostics.rare_events;
    model->kurtosis = fit.diagnostics.kurtosis;
    model->dependent_rows = fit.diagnostics.dependent_rows;
    model->row_correlation = fit.diagnostics.row_correlation;
    if (s->set_count > 1)
        TRY(learn_factors(s, model, (Selection){{NO_ROWS, ALL_ROWS}}, &model->whitener,
                          &model->uneven_columns));
    model->signal = model->whitener;
    if (!has_zeroed_cells(data)) return PLANTED_OK;
    model->signal.taps = NEW(job->scratch, float, s->length);
    for (int64_t j = 0; model->signal.taps && j < s->length; j++)
        model->signal.taps[j] = model->whitener.taps[j] * (float)data->presence[j];
    return job_memory(job);
}
