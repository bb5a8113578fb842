#include "spike/noise/white.h"

#include "spike/noise/holes.h"

/* A budget for data with no missing cells: the loop ends sooner when the rows' weights converge. */
enum { ROUNDS_MAX = 5 };

/* Zeros in place of a spike's cells look like correlated noise, so the noise is judged on imputed
 * rows. */
static bool wants_filling(const NoiseFit *fit) {
    const Samples *s = fit->samples;
    return samples_have_holes(s) &&
           (s->set_count > 1 || s->sets[DATA].holes.filled || fit->components.count > 0);
}

/* Under heavy tails the columns' variances differ more by chance. The kurtosis says by how much,
 * and is measured before the columns are scaled, which would hide it. */
static planted_status allow_for_tails(NoiseFit *fit) {
    Survey unscaled;
    TRY(survey_create(fit->samples, &unscaled));
    TRY(survey_noise(fit->samples, &fit->model->base, NULL, 0, &unscaled));
    fit->columns.kurtosis = unscaled.kurtosis;
    fit->components.margin = heavy_margin;
    return PLANTED_OK;
}

planted_status fit_white(NoiseFit *fit) {
    Samples *s = fit->samples;
    double level = 0;
    bool settled = false;
    TRY(level_whole_rows(fit, NULL));
    if (fit->survey.heavy_tails) TRY(allow_for_tails(fit));
    TRY(begin_columns(fit));
    for (int round = 1;; round++) {
        TRY(columns_refine(&fit->columns, &fit->components));
        TRY(survey_noise(s, &fit->columns.whitener, &fit->components, fit->components.count,
                         &fit->survey));
        const bool filling = wants_filling(fit), was_empty = has_empty_holes(&s->sets[DATA]);
        const double before = level;
        level = log(mean_of(fit->columns.variances, s->length));
        if (round == (filling ? FILLING_ROUNDS_MAX : ROUNDS_MAX)) return PLANTED_OK;
        if (was_empty) fit->strong = strong_components(&fit->components);
        if (filling)
            TRY(fill_beside_components(fit, &fit->columns.whitener, fit->components.count));
        TRY(level_rows(fit, weights_tolerance, &settled));
        if (was_empty && (filling || !settled)) TRY(begin_columns(fit));
        if (settled && (!filling || (!was_empty && filling_is_done(s, round) &&
                                     fabs(level - before) < level_tolerance)))
            return PLANTED_OK;
    }
}

planted_status keep_white(NoiseFit *fit) {
    Samples *s = fit->samples;
    if (fit->model->filled_with_spike && s->set_count == 1 && !fit->strong) {
        fit->model->filled_with_spike = false;
        if (!fit->columns.uneven) fit->columns.choice = LEVELS_EVEN;
        TRY(empty_holes(s));
        TRY(begin_columns(fit));
        if (fit->columns.uneven) TRY(columns_refine(&fit->columns, &fit->components));
    }
    fit->model->whitener = fit->columns.whitener;
    fit->model->uneven_columns = fit->columns.uneven;
    return PLANTED_OK;
}

planted_status plain_beside_spikes(NoiseFit *fit, bool *plain) {
    Samples *s = fit->samples;
    const NoiseSettings *settings = fit->settings;
    NoiseFit trial = *fit;
    trial.columns =
        (ColumnFit){s, all_sets(s), LEVELS_EVEN, normal_kurtosis, .base = &fit->model->base};
    if (samples_have_holes(s) || settings->rows == LEVELS_UNEVEN ||
        settings->columns == LEVELS_UNEVEN)
        return PLANTED_OK;
    TRY(columns_begin(&trial.columns));
    TRY(survey_create(s, &trial.survey));
    trial.survey.cells_max = fit->survey.cells_max;
    TRY(find_components(s, all_sets(s), &trial.columns.whitener, &trial.components));
    if (settings->columns == LEVELS_AUTO && !columns_are_even(&trial.columns, &trial.components))
        return PLANTED_OK;
    if (trial.components.count || fit->columns.uneven)
        TRY(survey_noise(s, &trial.columns.whitener, &trial.components, trial.components.count,
                         &trial.survey));
    else
        trial.survey = fit->survey;
    *plain = !trial.survey.uneven_rows && !trial.survey.heavy_tails && !trial.survey.telling_row;
    if (*plain) *fit = trial;
    if (*plain && s->set_count == 1) fit->model->spikes = trial.components;
    return PLANTED_OK;
}
