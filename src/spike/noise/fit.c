/* Chooses the simplest noise model that the rows allow, and fits it.
 *
 * Plain white noise costs one survey. Otherwise flaws go first, and then the rows are tried as
 * white noise beside a few spikes. Only if neighbours are still correlated is the noise stationary.
 */
#include "spike/noise/model.h"

#include "spike/data/visit.h"
#include "spike/noise/autoregression.h"
#include "spike/noise/holes.h"
#include "spike/noise/survey.h"

/* Without a background, at most this many components count as spikes. */
enum { SPIKES_MAX = 4 };

/* A survey that can only warn needs no more cells than show a correlation of a percent. */
enum { WARNING_CELLS = 1 << 16 };

/* Levels settle in two or three rounds. Holes take longer: each round leaves about the missing
 * share of the error. */
enum { ROUNDS_MAX = 5, FILLING_ROUNDS_MAX = 16, FRESH_ROUNDS = 3 };

/* Root mean square changes in the logarithm of the rows' weights, and in that of the noise's
 * variance, that no longer matter. */
static const double settled_weights = 0.1, settled_level = 0.02;

/* No row counts as quieter than this share of the typical variance, or it could become the mean. */
static const double level_share_min = 0.01;

/* Holes get their share of a spike only if it is this many times PCA's threshold. Its estimate is
 * then four fifths signal. A fainter one would feed its own errors back, and its holes add little
 * noise. */
static const double spike_worth_filling = 6;

/* Filling goes on until this share of the first error is left. */
static const double filling_error = 0.01;

/* Rare events that meet in a row make eigenvalues of up to twice the edge. */
static const double heavy_margin = 2;

typedef struct {
    Samples *samples;
    NoiseModel *model;
    const NoiseSettings *settings;
    ColumnFit columns;
    Components components;
    Survey survey;
    float *base_taps;
    int strong; /* components that were worth filling in, before any had been */
} Fit;

/* Constant columns get no weight, and empty holes are made up for. */
static planted_status begin_columns(Fit *fit) {
    Samples *s = fit->samples;
    const DataMatrix *data = &s->sets[DATA];
    const bool has_gaps = has_empty_holes(data) && s->set_count == 1;
    for (int64_t j = 0; j < s->length; j++)
        fit->base_taps[j] =
            has_gaps && s->alive[j] > 0 ? (float)(1 / sqrt(data->presence[j])) : s->alive[j];
    fit->model->base =
        (Whitener){s->length, has_gaps || s->live < s->length, .taps = fit->base_taps};
    return columns_begin(&fit->columns);
}

static planted_status first_survey(Fit *fit) {
    TRY(begin_columns(fit));
    return survey_noise(fit->samples, &fit->columns.whitener, NULL, 0, &fit->survey);
}

static bool wants_levels(const Fit *fit) {
    return fit->settings->rows == LEVELS_UNEVEN ||
           (fit->settings->rows == LEVELS_AUTO && !fit->settings->as_given &&
            fit->survey.uneven_rows);
}

static double new_weight(const Fit *fit, int set, int64_t row) {
    const double level = fit->survey.levels[set][row], typical = fit->survey.geometric_level;
    if (data_weight(&fit->samples->sets[set], row) == 0) return 0;
    return fit->model->uneven_rows && level > 0 ? 1 / fmax(level / typical, level_share_min) : 1;
}

/* Weighs each row by the survey's level, or all alike. The data's weights average 1, so that a
 * spike keeps its amplitude. */
static planted_status level_rows(Fit *fit, double tolerance, bool *settled) {
    Samples *s = fit->samples;
    DataMatrix *data = &s->sets[DATA];
    const bool was_uneven = fit->model->uneven_rows;
    fit->model->uneven_rows = wants_levels(fit);
    *settled = !was_uneven && !fit->model->uneven_rows;
    if (*settled) return PLANTED_OK;
    double total = 0, change = 0;
    for (int64_t i = 0; i < data->matrix.rows; i++)
        total += new_weight(fit, DATA, i);
    TRY(data_sum(s->job, data, &total, 1));
    for (int set = 0; set < s->set_count; set++) {
        DataMatrix *rows = &s->sets[set];
        float *weights =
            rows->weights ? rows->weights : NEW(s->job->scratch, float, rows->matrix.rows);
        TRY(job_memory(s->job));
        for (int64_t i = 0; i < rows->matrix.rows; i++) {
            const double weight = new_weight(fit, set, i) * (double)data->kept_rows / total;
            if (set == DATA && weight > 0) change += square(log(weight / data_weight(rows, i)));
            weights[i] = (float)fmax(weight, weight > 0 ? 1e-30 : 0);
        }
        rows->weights = weights;
        if (rows->dither.levels) TRY(data_refresh(s->job, rows)); /* it follows the weights */
        TRY(data_recentre(s->job, rows));
    }
    TRY(data_sum(s->job, data, &change, 1));
    *settled = was_uneven == fit->model->uneven_rows &&
               change < square(tolerance) * (double)data->kept_rows;
    return PLANTED_OK;
}

/* Levels the rows as if they held no spike, from a survey of that kind. Until then a loud row would
 * pass for one. The levels also move the mean and the columns' scales, so they are found again and
 * again. Without a whitener, the noise is white. */
static planted_status level_whole_rows(Fit *fit, const Whitener *whitener) {
    enum { WHOLE_ROUNDS_MAX = 16 };
    for (int round = 1;; round++) {
        bool settled = false;
        TRY(level_rows(fit, settled_level, &settled));
        if (settled || round == WHOLE_ROUNDS_MAX) return PLANTED_OK;
        TRY(whitener ? survey_noise(fit->samples, whitener, NULL, 0, &fit->survey)
                     : first_survey(fit));
    }
}

static int strong_components(const Components *c) {
    int count = 0;
    while (count < c->count && c->spikes[count] > spike_worth_filling * spike_behind(c->setting, 0))
        count++;
    return count;
}

/* Where holes come in runs, some columns lack far more than the average share. */
static bool filling_is_done(const Samples *s, int rounds) {
    return pow(fmax(s->sets[DATA].holes.share, s->sets[BACKGROUND].holes.share), rounds / 2.0) <=
           filling_error;
}

static planted_status fill_beside_components(Fit *fit, const Whitener *whitener, int count) {
    Whitener whole = whitener_with(whitener, &fit->components);
    whole.factor_count = (int)smaller(count, whole.factor_count);
    fit->model->filled_with_spike = whole.factor_count > 0;
    return fill_holes(fit->samples, &whole, fit->components.setting.noise);
}

/* What holes take from a spike looks like correlated noise, so the noise is judged on filled rows.
 */
static bool wants_filling(const Fit *fit) {
    const Samples *s = fit->samples;
    return samples_have_holes(s) &&
           (s->set_count > 1 || s->sets[DATA].holes.filled || fit->components.count > 0);
}

/* Under heavy tails, variances differ more by chance, by as much as the unscaled cells' kurtosis
 * says. */
static planted_status allow_for_tails(Fit *fit) {
    Survey unscaled;
    TRY(survey_create(fit->samples, &unscaled));
    TRY(survey_noise(fit->samples, &fit->model->base, NULL, 0, &unscaled));
    fit->columns.kurtosis = unscaled.kurtosis;
    fit->components.margin = heavy_margin;
    return PLANTED_OK;
}

static planted_status fit_white(Fit *fit) {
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
        TRY(level_rows(fit, settled_weights, &settled));
        if (was_empty && (filling || !settled)) TRY(begin_columns(fit));
        if (settled && (!filling || (!was_empty && filling_is_done(s, round) &&
                                     fabs(level - before) < settled_level)))
            return PLANTED_OK;
    }
}

/* Whether one spike explains what correlation there is. Stationary noise never has rank one, unless
 * it is an offset of each row. */
static planted_status one_spike_explains(Fit *fit, bool *explains) {
    Samples *s = fit->samples;
    const Whitener *whitener = &fit->columns.whitener;
    Survey survey = fit->survey;
    Components smooth;
    TRY(survey_create(s, &survey));
    survey.cells_max = fit->survey.cells_max;
    survey.correlated = fit->survey.correlated;
    if (fit->components.count > 1) TRY(survey_noise(s, whitener, &fit->components, 1, &survey));
    if (survey.correlated && fit->components.count <= 1) {
        TRY(components_create(s, 1, &smooth));
        TRY(find_smooth_component(s, whitener, &smooth));
        TRY(survey_noise(s, whitener, &smooth, smooth.count, &survey));
    }
    *explains = !survey.correlated;
    return PLANTED_OK;
}

static LevelChoice stationary_columns(const Fit *fit) {
    return fit->columns.uneven ? fit->settings->columns : LEVELS_EVEN;
}

/* Several components may explain the correlation too. If they are spikes, they still stand out
 * after whitening, as a hum's sine and cosine do not. A quarter may be lost by lying near the edge.
 */
static planted_status components_survive(Fit *fit, bool *survive) {
    Samples *s = fit->samples;
    Autoregression trial;
    Components after;
    TRY(autoregression_create(s, &trial));
    TRY(components_create(s, fit->components.capacity, &after));
    TRY(autoregression_fit(s, stationary_columns(fit), NULL, false, &trial));
    TRY(find_components(s, all_sets(s), &trial.whitener, &after));
    *survive = after.count >= fit->components.count - fit->components.count / 4;
    return PLANTED_OK;
}

static planted_status test_correlation(Fit *fit, bool *correlated) {
    const ArenaBlock *mark = fit->samples->job->scratch->newest;
    bool explained = false;
    TRY(one_spike_explains(fit, &explained));
    if (!explained && !fit->survey.correlated) TRY(components_survive(fit, &explained));
    *correlated = !explained;
    arena_rewind(fit->samples->job->scratch, mark);
    return PLANTED_OK;
}

static planted_status fit_stationary(Fit *fit) {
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
        bool settled = false;
        TRY(autoregression_fit(s, columns, round > 1 ? spikes : NULL, true, &model));
        if (round > 1 && !model.uneven_columns) columns = LEVELS_EVEN;
        if (round == 1) TRY(survey_noise(s, &model.whitener, NULL, 0, &fit->survey));
        if (round == 1) TRY(level_whole_rows(fit, &model.whitener));
        TRY(find_components(s, all_sets(s), &model.whitener, spikes));
        TRY(discard_waves(s, spikes)); /* The first fills were crude, and what stands out in them
                                          would keep itself alive. */
        if (round <= FRESH_ROUNDS + 1)
            fit->strong = round > FRESH_ROUNDS ? strong_components(spikes) : 0;
        if (samples_have_holes(s)) TRY(fill_beside_components(fit, &model.whitener, fit->strong));
        TRY(survey_noise(s, &model.whitener, spikes, spikes->count, &fit->survey));
        TRY(level_rows(fit, settled_weights, &settled));
        /* A spike that the fit took for noise grows in each round, as the fit lets go of it. */
        const bool growing = spikes->count && spikes->values[0] > (1 + settled_weights) * top;
        if (round == FILLING_ROUNDS_MAX ||
            (round > 1 && settled && !growing &&
             (!samples_have_holes(s) || filling_is_done(s, round - FRESH_ROUNDS)) &&
             fabs(model.log_level - before) < settled_level))
            break;
    }
    if (fit->settings->columns != LEVELS_EVEN) TRY(even_out_residuals(s, spikes, &model.whitener));
    fit->model->base = fit->model->whitener = model.whitener;
    fit->model->uneven_columns = model.uneven_columns;
    fit->model->stationary = true;
    fit->model->interior = model.interior;
    fit->model->spikes.found = 0;
    return PLANTED_OK;
}

static planted_status keep_white(Fit *fit) {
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

static bool looks_plain(const Fit *fit) {
    const Survey *survey = &fit->survey;
    return !fit->columns.uneven && !survey->uneven_rows && !survey->correlated &&
           !survey->heavy_tails && !survey->dependent_rows && !samples_have_holes(fit->samples) &&
           fit->settings->rows != LEVELS_UNEVEN;
}

/* The commonest reason for rows not to look plain is that they hold a spike. */
static planted_status plain_beside_spikes(Fit *fit, bool *plain) {
    Samples *s = fit->samples;
    const NoiseSettings *settings = fit->settings;
    Fit trial = *fit;
    trial.columns = (ColumnFit){s, all_sets(s), LEVELS_EVEN, 3, .base = &fit->model->base};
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

static planted_status choose_and_fit(Fit *fit) {
    const NoiseSettings *settings = fit->settings;
    NoiseModel *model = fit->model;
    bool correlated = false, changed = false, plain = false;
    TRY(first_survey(fit));
    if (!looks_plain(fit)) {
        TRY(plain_beside_spikes(fit, &plain));
        if (!plain && !fit->samples->keep_outliers) TRY(samples_screen(fit->samples, &changed));
        if (changed) TRY(first_survey(fit));
        if (!plain) TRY(fit_white(fit));
        if (settings->model == NOISE_AUTO) TRY(test_correlation(fit, &correlated));
    }
    if (settings->model == NOISE_STATIONARY || (correlated && !settings->as_given))
        TRY(fit_stationary(fit));
    else
        TRY(keep_white(fit));
    model->unmodelled = settings->as_given &&
                        (correlated || (settings->rows == LEVELS_AUTO && fit->survey.uneven_rows));
    return PLANTED_OK;
}

planted_status learn_factors(Samples *s, const NoiseModel *model, Selection selection,
                             Whitener *whitener, bool *uneven_columns) {
    const NoiseChoice choice = model->settings.model;
    ColumnFit columns = {s, selection, model->settings.columns,
                         model->heavy_tails ? model->kurtosis : 3, .base = &model->base};
    Components factors;
    if (model->stationary && columns.choice == LEVELS_UNEVEN) columns.choice = LEVELS_AUTO;
    TRY(components_create(s, FACTORS_MAX, &factors));
    if (model->heavy_tails) factors.margin = heavy_margin;
    TRY(columns_begin(&columns));
    TRY(columns_refine(&columns, &factors));
    *whitener = choice == NOISE_AUTO || choice == NOISE_FACTORS
                    ? whitener_with(&columns.whitener, &factors)
                    : columns.whitener;
    if (uneven_columns && !model->stationary) *uneven_columns = columns.uneven;
    return PLANTED_OK;
}

planted_status fit_noise(Samples *s, const NoiseSettings *settings, NoiseModel *model) {
    const Job *job = s->job;
    const DataMatrix *data = &s->sets[DATA];
    *model = (NoiseModel){*settings, .kept_share = 1};
    Fit fit = {s,
               model,
               settings,
               {s, all_sets(s), settings->columns, 3, .base = &model->base},
               .base_taps = NEW(job->scratch, float, s->length)};
    TRY(components_create(s,
                          s->set_count > 1     ? FACTORS_MAX
                          : settings->as_given ? 1
                                               : SPIKES_MAX,
                          &fit.components));
    TRY(survey_create(s, &fit.survey));
    if (settings->as_given && settings->rows != LEVELS_UNEVEN) fit.survey.cells_max = WARNING_CELLS;
    TRY(choose_and_fit(&fit));
    model->heavy_tails = fit.survey.heavy_tails;
    model->rare_events = fit.survey.rare_events;
    model->kurtosis = fit.survey.kurtosis;
    model->dependent_rows = fit.survey.dependent_rows;
    model->row_correlation = fit.survey.row_correlation;
    if (s->set_count > 1)
        TRY(learn_factors(s, model, (Selection){{NO_ROWS, ALL_ROWS}}, &model->whitener,
                          &model->uneven_columns));
    model->signal = model->whitener;
    if (!has_empty_holes(data)) return PLANTED_OK;
    model->signal.taps = NEW(job->scratch, float, s->length);
    for (int64_t j = 0; model->signal.taps && j < s->length; j++)
        model->signal.taps[j] = model->whitener.taps[j] * (float)data->presence[j];
    return job_memory(job);
}
