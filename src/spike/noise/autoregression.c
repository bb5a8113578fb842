#include "spike/noise/autoregression.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "special/frequencies.h"

/* A band-pass filter leaves frequencies with almost no noise, and whitening those would magnify
 * every flaw of the prior. So such rows get a dither: white noise at this share of the pass band's
 * level, which costs that band as much of its information. Hum and drift are louder than the pass
 * band, so its level is the spectrum's upper quartile. A ridge would not do, because message
 * passing needs the noise to be there. The share is empirical; see bench/spike_constants.py. */
static const double dither_share = 0.08;

/* The dither is used if its ratio to the noise, averaged over the frequencies, passes the first of
 * these. A narrow stop band shows instead as a share of the frequencies below the ridge, which must
 * pass the second. */
static const double dither_weight_min = 1, silent_share_min = 0.01;

/* Float32 sums need a ridge of this share of the variance, and a dither is at least ten times
 * it. */
static const double ridge_share = 1e-5, dither_share_min = 1e-4;

/* A place is near an edge if the lack of neighbours raises its residual variance by this share.
 * That is the sampling error of a variance in 200 rows. */
static const double edge_excess = 0.1;

/* Windows this short cover nearly every column, and so can judge the columns' scales. */
enum { SHORT_WINDOW = 12 };

/* A drift in the level is fitted with at most this many cosines, and one for each so many columns.
 * It then takes at most 5% of the degrees of freedom, and is too smooth to follow a spike's
 * shape. */
enum { DRIFT_COSINES = 12, COLUMNS_PER_COSINE = 20 };

/* Where the fitted drift undershoots, this floor keeps a column's scale from more than doubling. */
static const float least_level = 0.25f;

planted_status autoregression_create(const Samples *s, Autoregression *model) {
    const int64_t n = s->length;
    *model = (Autoregression){.uneven_columns = false};
    TRY(windows_create(s, NEIGHBOURS_MAX, &model->windows));
    TRY(windows_create(s, SHORT_WINDOW, &model->short_windows));
    model->whitener = (Whitener){n, .taps = NEW(s->job->scratch, float, model->windows.size *n)};
    model->dither = NEW(s->job->scratch, float, n);
    model->interior = NEW(s->job->scratch, float, n);
    COPY(model->whitener.lags, model->windows.lags, model->windows.size);
    return job_memory(s->job);
}

/* The regression of a place on some of its neighbours. A Cholesky factor's leading block is the
 * factor of the leading block, so it also holds the regression on any first few of them. */
typedef struct {
    int size, bands[NEIGHBOURS_MAX];
    double *factor;
    double steps[NEIGHBOURS_MAX], variances[NEIGHBOURS_MAX + 1]; /* left after so many neighbours */
} Regression;

/* The fit for one choice of the columns' scales. */
typedef struct {
    int size, order;
    const float *scales;
    double *covariance;
    Regression all;
    double ridge, log_level, criterion; /* Akaike's, for each cell */
} ScaledFit;

/* The caller sets the size, the bands and the room for the factor. */
static void regress(const ScaledFit *c, Regression *r) {
    for (int a = 0; a < r->size; a++)
        for (int b = 0; b < r->size; b++)
            r->factor[a * r->size + b] = c->covariance[r->bands[a] * c->size + r->bands[b]];
    if (r->size && !cholesky(r->factor, r->size)) r->size = 0;
    r->variances[0] = c->covariance[0];
    for (int a = 0; a < r->size; a++) {
        double rest = c->covariance[r->bands[a]];
        for (int b = 0; b < a; b++)
            rest -= r->factor[b * r->size + a] * r->steps[b];
        r->steps[a] = rest / r->factor[a * r->size + a];
        r->variances[a + 1] = fmax(r->variances[a] - square(r->steps[a]), c->ridge / 2);
    }
}

/* The taps that give the residual on the first `count` neighbours, with variance 1. */
static void write_taps(const Regression *r, int count, double *taps) {
    double slopes[NEIGHBOURS_MAX];
    count = (int)smaller(count, r->size);
    ZERO(taps, BANDS_MAX);
    taps[0] = 1 / sqrt(r->variances[count]);
    for (int a = count - 1; a >= 0; a--) {
        const double *row = r->factor + a * r->size;
        slopes[a] = (r->steps[a] - dot(row + a + 1, slopes + a + 1, count - a - 1)) / row[a];
        taps[r->bands[a]] = -slopes[a] * taps[0];
    }
}

static planted_status try_scales(Samples *s, const Windows *w, const RowSpikes *spikes,
                                 const float *scales, ScaledFit *c) {
    const Job *job = s->job;
    *c = (ScaledFit){w->size,
                     0,
                     scales,
                     NEW(job->scratch, double, w->size * w->size),
                     {w->size - 1, .factor = NEW(job->scratch, double, w->size * w->size)},
                     .criterion = INFINITY};
    double windows = 0, log_scales = 0;
    TRY(window_covariance(s, w, spikes, scales, c->covariance, &windows));
    c->ridge = ridge_share * fmax(c->covariance[0], 1e-30);
    for (int a = 0; a < c->size; a++)
        c->covariance[a * c->size + a] += c->ridge;
    for (int b = 1; b < w->size; b++)
        c->all.bands[b - 1] = b;
    regress(c, &c->all);
    for (int64_t j = 0; j < s->length; j++)
        if (w->whole[j] > 0) log_scales += 2 * logf(scales[j]) / w->whole_count;
    const double scales_cost = scales == s->active ? 0 : 2 / selection_freedom(s, all_sets(s));
    /* A place behind a constant column must be able to reach across it. */
    const int least_order = s->active_count < s->length ? (int)smaller(NEAREST, c->all.size) : 0;
    for (int order = least_order; order <= c->all.size; order++) {
        const double log_level = log(c->all.variances[order]) - log_scales,
                     criterion = log_level + 2 * order / windows + scales_cost;
        if (criterion >= c->criterion) continue;
        c->order = order;
        c->log_level = log_level;
        c->criterion = criterion;
    }
    return PLANTED_OK;
}

typedef struct {
    Available neighbours;
    double taps[BANDS_MAX]; /* the first is 0 until they are written */
} Filter;

/* Beyond the nearest, a place uses only an unbroken run of neighbours. */
static const Filter *filter_for(const ScaledFit *c, Available place, Filter *known,
                                int known_count) {
    place.unbroken = (int)smaller(place.unbroken, c->order);
    if (c->order < NEAREST) place.nearest &= (UINT32_C(1) << c->order) - 1;
    Filter *filter = known + (place.nearest % (uint32_t)known_count + (uint32_t)place.unbroken) %
                                 (uint32_t)known_count;
    if (filter->taps[0] != 0 && filter->neighbours.unbroken == place.unbroken &&
        filter->neighbours.nearest == place.nearest)
        return filter;
    filter->neighbours = place;
    double factor[NEAREST * NEAREST];
    Regression some = {.factor = factor};
    for (int b = 0; b < NEAREST; b++)
        if (place.nearest >> b & 1) some.bands[some.size++] = b + 1;
    const bool has_gaps = some.size > place.unbroken;
    if (has_gaps) regress(c, &some);
    write_taps(has_gaps ? &some : &c->all, has_gaps ? some.size : place.unbroken, filter->taps);
    return filter;
}

static planted_status set_taps(const Job *job, const ScaledFit *c, Autoregression *model) {
    enum { KNOWN = 67 }; /* a hash table of filters, since few places differ in their neighbours */
    Whitener *w = &model->whitener;
    const int64_t n = w->length;
    Filter *known = NEW(job->scratch, Filter, KNOWN);
    TRY(job_memory(job));
    w->bands = c->order + 1;
    const double least_variance = c->all.variances[smaller(c->order, c->all.size)];
    for (int64_t j = 0; j < n; j++) {
        const double *taps = filter_for(c, model->windows.available[j], known, KNOWN)->taps;
        model->interior[j] = 1 / square(taps[0]) < (1 + edge_excess) * least_variance ? 1.0f : 0.0f;
        for (int b = 0; b < w->bands; b++)
            w->taps[b * n + j] = taps[b] == 0 ? 0 : (float)taps[b] * c->scales[j - w->lags[b]];
    }
    model->log_level = c->log_level;
    return PLANTED_OK;
}

/* Gives the dither's levels, if there should be one. The eigenvalues of a window's covariance
 * sample the spectrum evenly, and the taps' energy is the mean of its inverse. */
static planted_status choose_dither(const Samples *s, const ScaledFit *c, float *levels,
                                    bool *wanted) {
    const int size = (int)smaller(c->size, NEAREST);
    double nearest[NEAREST * NEAREST], values[NEAREST], taps[BANDS_MAX];
    for (int a = 0; a < size; a++)
        COPY(nearest + a * size, c->covariance + a * c->size, size);
    TRY(symmetric_eigen(nearest, size, values, s->job->error));
    write_taps(&c->all, c->order, taps);
    const double variance = fmax(dither_share * fmin(values[size / 4], c->covariance[0]),
                                 dither_share_min * c->covariance[0]);
    const double mean_inverse = dot(taps, taps, c->size);
    *wanted =
        variance * mean_inverse > dither_weight_min || c->ridge * mean_inverse > silent_share_min;
    for (int64_t j = 0; j < s->length; j++)
        levels[j] = c->scales[j] > 0 ? (float)sqrt(variance) / c->scales[j] : 0;
    return PLANTED_OK;
}

static planted_status fit_once(Samples *s, LevelChoice columns, const Components *components,
                               Autoregression *model, bool *wants_dither) {
    const Job *job = s->job;
    const ArenaBlock *mark = job->scratch->newest;
    float *scales = NEW(job->scratch, float, s->length);
    RowSpikes spikes;
    TRY(row_spikes_create(job, &model->whitener, components, &spikes));
    ScaledFit even, fit;
    model->uneven_columns = columns == LEVELS_UNEVEN;
    if (columns != LEVELS_EVEN) TRY(equalising_scales(s, &spikes, scales));
    if (columns == LEVELS_AUTO) {
        TRY(try_scales(s, &model->short_windows, &spikes, s->active, &even));
        TRY(try_scales(s, &model->short_windows, &spikes, scales, &fit));
        model->uneven_columns = fit.criterion < even.criterion;
    }
    TRY(try_scales(s, &model->windows, &spikes, model->uneven_columns ? scales : s->active, &fit));
    if (wants_dither) TRY(choose_dither(s, &fit, model->dither, wants_dither));
    if (!wants_dither || !*wants_dither) TRY(set_taps(job, &fit, model));
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

planted_status autoregression_fit(Samples *s, LevelChoice columns, const Components *components,
                                  bool may_dither, Autoregression *model) {
    bool wants_dither = false;
    TRY(fit_once(s, columns, components, model,
                 may_dither && !s->sets[DATA].dither.levels ? &wants_dither : NULL));
    if (!wants_dither) return PLANTED_OK;
    TRY(samples_dither(s, model->dither));
    return fit_once(s, columns, components, model, NULL);
}

planted_status even_out_residuals(const Samples *s, const Components *c, Whitener *w) {
    const int64_t n = s->length,
                  count = smaller(DRIFT_COSINES, 1 + s->active_count / COLUMNS_PER_COSINE);
    const double level = square(c->regime.noise);
    float *cosines = NEW(s->job->scratch, float, count *n),
          *excess = NEW(s->job->scratch, float, n), *scales = NEW(s->job->scratch, float, n),
          coefficients[DRIFT_COSINES];
    TRY(smoothest_directions(s->job, &s->shape, count, cosines));
    for (int64_t j = 0; j < n; j++) {
        double variance = c->variances[j];
        for (int k = 0; k < c->count; k++)
            variance -= (c->values[k] - level) * square(c->vectors[k * n + j]);
        excess[j] = s->active[j] * (float)(variance / level - 1);
    }
    const Rows drifts = {cosines + n, count - 1, n, n};
    kernels()->dot_rows(&drifts, NULL, excess, coefficients);
    kernels()->add_rows(&drifts, NULL, coefficients, scales);
    for (int64_t j = 0; j < n; j++)
        scales[j] = 1 / sqrtf(fmaxf(1 + scales[j], least_level));
    for (int b = 0; b < w->bands; b++)
        times_f32(w->taps + b * n, w->taps + b * n, scales, n);
    return PLANTED_OK;
}
