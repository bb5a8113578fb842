#include "spike/noise/steps.h"

#include "spike/data/visit.h"
#include "spike/noise/holes.h"

/* No row counts as quieter than this share of the typical variance. Otherwise one row could take
 * all the weight, become the mean, and so look quieter still. It allows a tenth of the usual
 * amplitude. */
static const double level_share_min = 0.01;

/* A budget: the loop ends sooner when the weights converge. */
enum { WEIGHING_ROUNDS_MAX = 16 };

/* Imputation uses a spike only if it is this many times PCA's threshold, because a fainter one
 * would feed its own errors back. By `pca_cosine`, 5/6 of the component is then signal for square
 * data. */
static const double spike_worth_filling = 6;

/* Imputation goes on until this share of its first error is left. */
static const double filling_error = 0.01;

planted_status begin_columns(NoiseFit *fit) {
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

planted_status first_survey(NoiseFit *fit) {
    TRY(begin_columns(fit));
    return survey_noise(fit->samples, &fit->columns.whitener, NULL, 0, &fit->survey);
}

static bool wants_levels(const NoiseFit *fit) {
    return fit->settings->rows == LEVELS_UNEVEN ||
           (fit->settings->rows == LEVELS_AUTO && !fit->settings->as_given &&
            fit->survey.uneven_rows);
}

static double new_weight(const NoiseFit *fit, int set, int64_t row) {
    const double level = fit->survey.levels[set][row], typical = fit->survey.geometric_level;
    if (data_weight(&fit->samples->sets[set], row) == 0) return 0;
    return fit->model->uneven_rows && level > 0 ? 1 / fmax(level / typical, level_share_min) : 1;
}

planted_status level_rows(NoiseFit *fit, double tolerance, bool *settled) {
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
        if (rows->dither.levels)
            TRY(data_refresh(s->job, rows)); /* the dither scales with the weights */
        TRY(data_recentre(s->job, rows));
    }
    TRY(data_sum(s->job, data, &change, 1));
    *settled = was_uneven == fit->model->uneven_rows &&
               change < square(tolerance) * (double)data->kept_rows;
    return PLANTED_OK;
}

planted_status level_whole_rows(NoiseFit *fit, const Whitener *whitener) {
    for (int round = 1;; round++) {
        bool settled = false;
        TRY(level_rows(fit, level_tolerance, &settled));
        if (settled || round == WEIGHING_ROUNDS_MAX) return PLANTED_OK;
        TRY(whitener ? survey_noise(fit->samples, whitener, NULL, 0, &fit->survey)
                     : first_survey(fit));
    }
}

int strong_components(const Components *c) {
    int count = 0;
    while (count < c->count && c->spikes[count] > spike_worth_filling * spike_behind(c->setting, 0))
        count++;
    return count;
}

planted_status fill_beside_components(NoiseFit *fit, const Whitener *whitener, int count) {
    Whitener whole = whitener_with(whitener, &fit->components);
    whole.factor_count = (int)smaller(count, whole.factor_count);
    fit->model->filled_with_spike = whole.factor_count > 0;
    return fill_holes(fit->samples, &whole, fit->components.setting.noise);
}

/* As in EM, each round leaves about the missing share of the error. Cells that are missing in runs
 * converge more slowly, so this counts two rounds as one. */
bool filling_is_done(const Samples *s, int rounds) {
    return pow(fmax(s->sets[DATA].holes.share, s->sets[BACKGROUND].holes.share), rounds / 2.0) <=
           filling_error;
}
