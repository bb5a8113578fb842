#include "spike/noise/white.h"

#include "spike/noise/imputation.h"
#include "spike/noise/spikes.h"

/* A budget for data with no missing cells: the loop ends sooner when the rows' weights converge. */
enum { ROUNDS_MAX = 5 };

/* Zeros in place of a spike's cells look like correlated noise, so the noise is judged on imputed
 * rows. */
static bool wants_imputation(const NoiseFit *fit) {
    const Samples *s = fit->samples;
    return samples_miss_cells(s) &&
           (s->set_count > 1 || s->sets[DATA].missing.imputed || fit->components.count > 0);
}

/* Under heavy tails the columns' variances differ more by chance. The kurtosis says by how much,
 * and is measured before the columns are scaled, which would hide it. */
static planted_status allow_for_tails(NoiseFit *fit) {
    Diagnostics unscaled;
    TRY(diagnostics_create(fit->samples, &unscaled));
    TRY(diagnose_noise(fit->samples, &fit->model->base, NULL, 0, &unscaled));
    fit->columns.kurtosis = unscaled.kurtosis;
    fit->components.margin = heavy_margin;
    return PLANTED_OK;
}

/* Makes a trial with the columns left as they are, and says whether they are even beside its
 * spikes. */
static planted_status try_even_columns(const NoiseFit *fit, NoiseFit *trial, Components *spikes,
                                       bool *even) {
    Samples *s = fit->samples;
    *trial = *fit;
    trial->columns =
        (ColumnFit){s, all_sets(s), LEVELS_EVEN, fit->columns.kurtosis, .base = &fit->model->base};
    TRY(columns_begin(&trial->columns));
    TRY(find_components(s, all_sets(s), &trial->columns.whitener, &trial->components));
    TRY(find_further_spikes(trial, false));
    *spikes = trial->components;
    *even = fit->settings->columns == LEVELS_EVEN || columns_are_even(&trial->columns, spikes);
    if (*even) return PLANTED_OK;
    TRY(with_sparse_spikes(trial, spikes));
    *even = columns_are_even(&trial->columns, spikes);
    return PLANTED_OK;
}

static bool has_local_spike(const Components *c, int64_t length) {
    for (int k = 0; k < c->count; k++)
        if (is_local(c->vectors + k * length, length)) return true;
    return false;
}

/* A sparse spike makes its columns loud. Scaled down, they would hide it from the rounds that
 * follow, so it is sought first. */
static planted_status spare_sparse_spikes(NoiseFit *fit) {
    NoiseFit trial;
    Components spikes;
    bool even = false;
    if (!fit->columns.uneven || fit->columns.choice != LEVELS_AUTO ||
        (fit->tried_even_columns && !fit->model->uneven_rows && !fit->diagnostics.heavy_tails))
        return PLANTED_OK;
    TRY(try_even_columns(fit, &trial, &spikes, &even));
    if (!even || !has_local_spike(&spikes, fit->samples->length)) return PLANTED_OK;
    fit->columns.choice = LEVELS_EVEN;
    return begin_columns(fit);
}

/* Loud rows that are left as they are make components of their own. So do impulses, if there are
 * more wild cells than one in so many rows, because the smaller ones stay. Setting more of those
 * aside costs time, and can leave no noise at all. An open count needs them anyway. */
enum { ROWS_PER_IMPULSE = 10 };

static bool wants_further_spikes(const NoiseFit *fit) {
    const Samples *s = fit->samples;
    const bool has_loud_rows = fit->settings->as_given && fit->diagnostics.uneven_rows &&
                               !fit->model->uneven_rows,
               has_impulses = s->flaws[DATA].wild_cells * ROWS_PER_IMPULSE > s->sets[DATA].all_rows;
    return fit->settings->most_spikes > COMPONENTS_MAX || !(has_loud_rows || has_impulses);
}

planted_status fit_white(NoiseFit *fit) {
    Samples *s = fit->samples;
    double level = 0;
    bool converged = false;
    TRY(weigh_whole_rows(fit, NULL));
    if (fit->diagnostics.heavy_tails) TRY(allow_for_tails(fit));
    TRY(begin_columns(fit));
    TRY(spare_sparse_spikes(fit));
    for (int round = 1;; round++) {
        TRY(find_components(s, all_sets(s), &fit->columns.whitener, &fit->components));
        if (round == 1) TRY(look_for_long_tail(fit));
        if (round == 1 && wants_further_spikes(fit)) TRY(find_further_spikes(fit, true));
        TRY(columns_refine(&fit->columns, &fit->components));
        TRY(diagnose_noise(s, &fit->columns.whitener, &fit->components, fit->components.count,
                           &fit->diagnostics));
        const bool imputing = wants_imputation(fit), was_empty = has_zeroed_cells(&s->sets[DATA]);
        const double before = level;
        level = log(mean_of(fit->columns.variances, s->length));
        if (round == (imputing ? IMPUTATION_ROUNDS_MAX : ROUNDS_MAX)) return PLANTED_OK;
        if (was_empty) fit->strong = strong_components(&fit->components);
        if (imputing)
            TRY(impute_beside_components(fit, &fit->columns.whitener, fit->components.count));
        TRY(weigh_rows(fit, weights_tolerance, &converged));
        if (was_empty && (imputing || !converged)) TRY(begin_columns(fit));
        if (converged && (!imputing || (!was_empty && imputation_is_done(s, round) &&
                                        fabs(level - before) < level_tolerance)))
            return PLANTED_OK;
    }
}

planted_status keep_white(NoiseFit *fit) {
    Samples *s = fit->samples;
    if (fit->model->imputed_with_spike && s->set_count == 1 && !fit->strong) {
        fit->model->imputed_with_spike = false;
        if (!fit->columns.uneven) fit->columns.choice = LEVELS_EVEN;
        TRY(zero_missing(s));
        TRY(begin_columns(fit));
        if (fit->columns.uneven) {
            TRY(find_components(s, all_sets(s), &fit->columns.whitener, &fit->components));
            TRY(columns_refine(&fit->columns, &fit->components));
        }
    }
    fit->model->whitener = fit->columns.whitener;
    fit->model->uneven_columns = fit->columns.uneven;
    return PLANTED_OK;
}

planted_status plain_beside_spikes(NoiseFit *fit, bool *plain) {
    Samples *s = fit->samples;
    const NoiseSettings *settings = fit->settings;
    NoiseFit trial;
    Components spikes;
    bool even = false;
    if (samples_miss_cells(s) || settings->rows == LEVELS_UNEVEN ||
        settings->columns == LEVELS_UNEVEN)
        return PLANTED_OK;
    TRY(try_even_columns(fit, &trial, &spikes, &even));
    fit->tried_even_columns = !even;
    if (!even) return PLANTED_OK;
    TRY(diagnostics_create(s, &trial.diagnostics));
    trial.diagnostics.cells_max = fit->diagnostics.cells_max;
    if (spikes.count || fit->columns.uneven || fit->has_only_glanced)
        TRY(diagnose_noise(s, &trial.columns.whitener, &spikes, spikes.count, &trial.diagnostics));
    else
        trial.diagnostics = fit->diagnostics;
    *plain = !trial.diagnostics.uneven_rows && !trial.diagnostics.heavy_tails &&
             !trial.diagnostics.influential_row;
    trial.components_are_final = true;
    if (*plain) *fit = trial;
    return PLANTED_OK;
}
