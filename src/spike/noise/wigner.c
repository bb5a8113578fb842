/* The noise of a symmetric matrix. One large entry makes an eigenvalue of its own, so heavy tails
 * are clipped. That restores the Tracy-Widom law, and also finds fainter spikes. */
#include "spike/noise/model.h"

#include "linalg/lanczos.h"
#include "linalg/vectors.h"
#include "random/rng.h"
#include "spike/data/visit.h"
#include "spike/noise/diagnostics.h"

/* In robust standard deviations. This is Huber's function, with which Gaussian noise keeps 96% of
 * its efficiency; bench/spike_theory.py checks that. */
static const double clip_level = 1.5;

/* Symmetric noise has a norm of about twice its largest row's, or less (Bandeira and van Handel,
 * 2016). An eigenvalue of twice that again is a spike whatever the tails. */
static const double clear_margin = 4;

/* One large entry and its mirror image make an eigenvector with half its energy in each of two
 * places. A component with nearly that much in one place is therefore no spike. */
static const double local_share = 0.4;

/* A departure from the theory is ignored while it moves the edge by less than this share of the
 * Tracy-Widom scale. That takes a test at 5% to about 7%. */
static const double edge_shift_max = 0.25;

/* A row with twice the others' variance makes an eigenvalue outside the bulk. This stops a tenth
 * short of that. */
static const double loud_ratio_max = 1.8;

/* Keeps the amplitude's correction finite if nearly every entry is clipped or missing. */
static const double kept_share_min = 0.01;

/* A short Lanczos run, since only an eigenvalue that stands apart matters here. */
enum { STEPS_MIN = 4, STEPS_MAX = 16 };

typedef struct {
    Samples *samples;
    NoiseModel *model;
    Diagnostics diagnostics;
    Components top;
    double eigenvalue;
} Fit;

static planted_status apply_matrix(void *samples, const float *in, int64_t count, float *out) {
    Samples *s = samples;
    data_product(&s->sets[DATA], set_scale(s, DATA), in, count, out);
    return PLANTED_OK;
}

/* The diagnostics without the top component, if that looks like a spike. */
static planted_status diagnose_beside_top(Fit *fit) {
    Samples *s = fit->samples;
    Components *top = &fit->top;
    Spectrum pairs = {1, .values = &fit->eigenvalue, .vectors = top->vectors};
    draw_normals((RngKey){s->job->seed, PURPOSE_START, 2}, top->vectors, s->length);
    TRY(lanczos(&(Operator){s->length, apply_matrix, s},
                (Precision){eigenvector_tolerance, 1, STEPS_MIN, STEPS_MAX}, &pairs,
                s->job->scratch, s->job->error));
    const double n = (double)s->active_count, energy = mean_of(s->sets[DATA].energies, s->length) *
                                                       (double)s->length *
                                                       square(set_scale(s, DATA));
    const Regime rest = {MODEL_WIGNER, n, 0, sqrt(fmax(0, energy - square(fit->eigenvalue)) / n)};
    top->count = fit->eigenvalue > noise_edge(rest);
    for (int64_t j = 0; j < s->length; j++)
        top->count &= square(top->vectors[j]) < local_share;
    top->values[0] = INFINITY; /* the rows of a symmetric matrix have no leverage on it */
    return diagnose_noise(s, &fit->model->whitener, top, top->count, &fit->diagnostics);
}

static double loudest_level(const Fit *fit) {
    const double *levels = fit->diagnostics.levels[DATA];
    return levels[largest_at(levels, fit->samples->length)];
}

/* The zeros in missing cells raise the kurtosis without making any entry large. */
static bool has_large_entries(const Fit *fit) {
    return fit->diagnostics.heavy_tails &&
           fit->diagnostics.kurtosis * (1 - fit->samples->sets[DATA].missing.share) >
               normal_kurtosis + excess_kurtosis_max;
}

static void count_clipped(const void *unused, const Tile *tile) {
    (void)unused;
    for (int64_t i = 0; i < tile->count * tile->data->matrix.columns; i++)
        tile->sums[0] += fabsf(tile->rows[i]) >= tile->data->limit;
}

/* A faint spike moves only the entries that are not clipped, so it keeps their share of its size. A
 * sparse matrix has a robust scale of zero, and cannot be clipped. */
static planted_status clip(Fit *fit) {
    Samples *s = fit->samples;
    DataMatrix *data = &s->sets[DATA];
    double clipped = 0;
    bool changed = false;
    TRY(samples_find_flaws(s, &changed));
    if (s->flaws[DATA].typical_level == 0) return PLANTED_OK;
    data->limit = (float)(clip_level * s->flaws[DATA].typical_level * data->gain);
    TRY(data_refresh(s->job, data));
    TRY(data_recentre(s->job, data));
    TRY(data_visit(s->job, data, &(Visitor){count_clipped, .sum_count = 1}, &clipped));
    fit->model->clipped = true;
    fit->model->kept_share =
        fmax(kept_share_min, fit->model->kept_share - clipped / square((double)s->active_count));
    return diagnose_beside_top(fit);
}

/* The edge moves by about the excess kurtosis over n, and by the spread of the rows' levels. Its
 * own fluctuations have the scale n^(-2/3). */
static void note_departures(Fit *fit) {
    const Diagnostics *diagnostics = &fit->diagnostics;
    const double n = (double)fit->samples->active_count,
                 allowed = edge_shift_max * pow(n, -2.0 / 3);
    fit->model->heavy_tails =
        diagnostics->heavy_tails && (diagnostics->kurtosis - normal_kurtosis) / n > allowed;
    fit->model->unmodelled =
        diagnostics->uneven_rows &&
        (diagnostics->level_spread > allowed ||
         (diagnostics->loud_row && loudest_level(fit) > loud_ratio_max * diagnostics->mean_level));
}

planted_status fit_wigner_noise(Samples *s, const NoiseSettings *settings, NoiseModel *model) {
    MissingCells *missing = &s->sets[DATA].missing;
    const Whitener active = {s->length, s->active_count < s->length, .taps = s->active};
    *model = (NoiseModel){*settings, NOISE_WHITE, active,
                          active,    active,      .kept_share = 1 - missing->share};
    /* Scattered zeros keep the matrix symmetric and its entries independent. */
    missing->imputed = missing->starts != NULL;
    Fit fit = {.samples = s, .model = model};
    TRY(diagnostics_create(s, &fit.diagnostics));
    TRY(components_create(s, 1, &fit.top));
    TRY(diagnose_noise(s, &active, NULL, 0, &fit.diagnostics));
    if (!fit.diagnostics.heavy_tails && !fit.diagnostics.uneven_rows) return PLANTED_OK;
    TRY(diagnose_beside_top(&fit));
    if (fit.top.count &&
        fit.eigenvalue > clear_margin * sqrt(loudest_level(&fit) * (double)s->active_count))
        return PLANTED_OK;
    if (has_large_entries(&fit) && !settings->as_given && !settings->keep_outliers) TRY(clip(&fit));
    note_departures(&fit);
    return PLANTED_OK;
}
