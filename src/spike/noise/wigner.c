/* The noise of a symmetric matrix. One large entry makes an eigenvalue of its own, so heavy tails
 * are clipped. That restores the Tracy-Widom law, and also finds fainter spikes. */
#include "spike/noise/model.h"

#include "linalg/lanczos.h"
#include "linalg/vectors.h"
#include "random/rng.h"
#include "spike/data/visit.h"
#include "spike/noise/survey.h"

/* In robust standard deviations. Clipped here, Gaussian noise keeps 96% of its efficiency. */
static const double clip_level = 1.5;

/* Noise of any tails has a norm of about twice its largest row's, or less (Bandeira and van Handel,
 * 2016). An eigenvalue of twice that again needs no theory. */
static const double clear_margin = 4;

/* A component with this share of its energy in one place is a loud row or a wild entry. */
static const double local_share = 0.4;

enum { STEPS_MIN = 4, STEPS_MAX = 16 };

typedef struct {
    Samples *samples;
    NoiseModel *model;
    Survey survey;
    Components top;
    double eigenvalue;
} Fit;

static planted_status apply_to_one(void *samples, const float *in, float *out) {
    Samples *s = samples;
    data_product(&s->sets[DATA], set_scale(s, DATA), in, 1, out);
    return PLANTED_OK;
}

/* Surveys the rows without the top component, if that looks like a spike. */
static planted_status survey_beside_top(Fit *fit) {
    Samples *s = fit->samples;
    Components *top = &fit->top;
    RitzPairs pairs = {1, &fit->eigenvalue, .vectors = top->vectors};
    draw_normals((RngKey){s->job->seed, PURPOSE_START, 2}, top->vectors, s->length);
    TRY(lanczos_leading(&(Operator){s->length, apply_to_one, s}, (Precision){1e-3, STEPS_MIN},
                        STEPS_MAX, &pairs, s->job->scratch, s->job->error));
    const double n = (double)s->live, energy = mean_of(s->sets[DATA].energies, s->length) *
                                               (double)s->length * square(set_scale(s, DATA));
    const Setting rest = {MODEL_WIGNER, n, 0, sqrt(fmax(0, energy - square(fit->eigenvalue)) / n)};
    top->count = fit->eigenvalue > noise_edge(rest);
    for (int64_t j = 0; j < s->length; j++)
        top->count &= square(top->vectors[j]) < local_share;
    top->values[0] = INFINITY; /* the rows of a symmetric matrix have no leverage on it */
    return survey_noise(s, &fit->model->whitener, top, top->count, &fit->survey);
}

static double loudest_level(const Fit *fit) {
    const double *levels = fit->survey.levels[DATA];
    return levels[largest_at(levels, fit->samples->length)];
}

/* The zeros in holes raise the kurtosis without making any entry large. */
static bool has_large_entries(const Fit *fit) {
    return fit->survey.heavy_tails &&
           fit->survey.kurtosis * (1 - fit->samples->sets[DATA].holes.share) >
               3 + excess_kurtosis_max;
}

static void count_clipped(const void *unused, const Tile *tile) {
    (void)unused;
    for (int64_t i = 0; i < tile->count * tile->data->matrix.columns; i++)
        tile->sums[0] += fabsf(tile->rows[i]) >= tile->data->limit;
}

/* A small change moves only the entries that are not clipped. Most entries of a sparse matrix are
 * zero, and leave no level to clip at. */
static planted_status clip(Fit *fit) {
    Samples *s = fit->samples;
    DataMatrix *data = &s->sets[DATA];
    double clipped = 0;
    bool changed = false;
    TRY(samples_screen(s, &changed));
    if (s->flaws[DATA].typical_level == 0) return PLANTED_OK;
    data->limit = (float)(clip_level * s->flaws[DATA].typical_level * data->gain);
    TRY(data_refresh(s->job, data));
    TRY(data_recentre(s->job, data));
    TRY(data_visit(s->job, data, &(Visitor){count_clipped, .sum_count = 1}, &clipped));
    fit->model->clipped = true;
    fit->model->kept_share = fmax(0.01, fit->model->kept_share - clipped / square((double)s->live));
    return survey_beside_top(fit);
}

/* The edge moves by the excess kurtosis over n, and by the spread of the rows' levels. Each may
 * move it by a quarter of its own spread, n^(-2/3). A row at twice the level has its own
 * eigenvalue. */
static void note_departures(Fit *fit) {
    const Survey *survey = &fit->survey;
    const double n = (double)fit->samples->live, allowed = pow(n, -2.0 / 3) / 4;
    fit->model->heavy_tails = survey->heavy_tails && (survey->kurtosis - 3) / n > allowed;
    fit->model->unmodelled = survey->uneven_rows &&
                             (survey->level_spread > allowed ||
                              (survey->loud_row && loudest_level(fit) > 1.8 * survey->mean_level));
}

planted_status fit_wigner_noise(Samples *s, const NoiseSettings *settings, NoiseModel *model) {
    Holes *holes = &s->sets[DATA].holes;
    const Whitener alive = {s->length, s->live < s->length, .taps = s->alive};
    *model =
        (NoiseModel){*settings, NOISE_WHITE, alive, alive, alive, .kept_share = 1 - holes->share};
    /* Scattered zeros keep the matrix symmetric and its entries independent. */
    holes->filled = holes->starts != NULL;
    Fit fit = {.samples = s, .model = model};
    TRY(survey_create(s, &fit.survey));
    TRY(components_create(s, 1, &fit.top));
    TRY(survey_noise(s, &alive, NULL, 0, &fit.survey));
    if (!fit.survey.heavy_tails && !fit.survey.uneven_rows) return PLANTED_OK;
    TRY(survey_beside_top(&fit));
    if (fit.top.count &&
        fit.eigenvalue > clear_margin * sqrt(loudest_level(&fit) * (double)s->live))
        return PLANTED_OK;
    if (has_large_entries(&fit) && !settings->as_given && !settings->keep_outliers) TRY(clip(&fit));
    note_departures(&fit);
    return PLANTED_OK;
}
