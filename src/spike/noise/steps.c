#include "spike/noise/steps.h"

#include "spike/data/visit.h"
#include "spike/noise/imputation.h"

/* No row counts as quieter than this share of the typical variance. Otherwise one row could take
 * all the weight, become the mean, and so look quieter still. It allows a tenth of the usual
 * amplitude. */
static const double level_share_min = 0.01;

/* A budget: the loop ends sooner when the weights converge. */
enum { WEIGHING_ROUNDS_MAX = 16 };

/* Imputation uses a spike only if it is this many times PCA's threshold, because a fainter one
 * would feed its own errors back. By `pca_cosine`, 5/6 of the component is then signal for square
 * data. */
static const double spike_worth_imputing = 6;

/* Imputation goes on until this share of its first error is left. */
static const double imputation_error = 0.01;

planted_status begin_columns(NoiseFit *fit) {
    Samples *s = fit->samples;
    const DataMatrix *data = &s->sets[DATA];
    const bool has_gaps = has_zeroed_cells(data) && s->set_count == 1;
    for (int64_t j = 0; j < s->length; j++)
        fit->base_taps[j] =
            has_gaps && s->active[j] > 0 ? (float)(1 / sqrt(data->presence[j])) : s->active[j];
    fit->model->base =
        (Whitener){s->length, has_gaps || s->active_count < s->length, .taps = fit->base_taps};
    return columns_begin(&fit->columns);
}

planted_status diagnose_whole_rows(NoiseFit *fit) {
    TRY(begin_columns(fit));
    return diagnose_noise(fit->samples, &fit->columns.whitener, NULL, 0, &fit->diagnostics);
}

static bool wants_weights(const NoiseFit *fit) {
    return fit->settings->rows == LEVELS_UNEVEN ||
           (fit->settings->rows == LEVELS_AUTO && !fit->settings->as_given &&
            fit->diagnostics.uneven_rows);
}

static double new_weight(const NoiseFit *fit, int set, int64_t row) {
    const double level = fit->diagnostics.levels[set][row],
                 typical = fit->diagnostics.geometric_level;
    if (data_weight(&fit->samples->sets[set], row) == 0) return 0;
    return fit->model->uneven_rows && level > 0 ? 1 / fmax(level / typical, level_share_min) : 1;
}

planted_status weigh_rows(NoiseFit *fit, double tolerance, bool *converged) {
    Samples *s = fit->samples;
    DataMatrix *data = &s->sets[DATA];
    const bool was_uneven = fit->model->uneven_rows;
    fit->model->uneven_rows = wants_weights(fit);
    *converged = !was_uneven && !fit->model->uneven_rows;
    if (*converged) return PLANTED_OK;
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
        if (rows->dither.levels)
            TRY(data_refresh(s->job, rows)); /* the dither scales with the weights */
        TRY(data_recentre(s->job, rows));
    }
    TRY(data_sum(s->job, data, &change, 1));
    *converged = was_uneven == fit->model->uneven_rows &&
                 change < square(tolerance) * (double)data->kept_rows;
    return PLANTED_OK;
}

planted_status weigh_whole_rows(NoiseFit *fit, const Whitener *whitener) {
    for (int round = 1;; round++) {
        bool converged = false;
        TRY(weigh_rows(fit, level_tolerance, &converged));
        if (converged || round == WEIGHING_ROUNDS_MAX) return PLANTED_OK;
        TRY(whitener ? diagnose_noise(fit->samples, whitener, NULL, 0, &fit->diagnostics)
                     : diagnose_whole_rows(fit));
    }
}

planted_status try_autoregression(const NoiseFit *fit, LevelChoice columns, Autoregression *trial,
                                  Components *left) {
    Samples *s = fit->samples;
    TRY(autoregression_create(s, trial));
    TRY(components_create(s, fit->components.capacity, left));
    TRY(autoregression_fit(s, columns, NULL, false, trial));
    return find_components(s, all_sets(s), &trial->whitener, left);
}

int strong_components(const Components *c) {
    int count = 0;
    while (count < c->count && c->spikes[count] > spike_worth_imputing * spike_behind(c->regime, 0))
        count++;
    return count;
}

planted_status impute_beside_components(NoiseFit *fit, const Whitener *whitener, int count) {
    Whitener whole = whitener_with(whitener, &fit->components);
    whole.factor_count = (int)smaller(count, whole.factor_count);
    fit->model->imputed_with_spike = whole.factor_count > 0;
    return impute_missing(fit->samples, &whole, fit->components.regime.noise);
}

/* As in EM, each round leaves about the missing share of the error. Cells that are missing in runs
 * converge more slowly, so this counts two rounds as one. */
bool imputation_is_done(const Samples *s, int rounds) {
    return pow(fmax(s->sets[DATA].missing.share, s->sets[BACKGROUND].missing.share),
               rounds / 2.0) <= imputation_error;
}
