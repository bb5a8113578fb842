#include "spike/noise/autoregression.h"

#include "linalg/dense.h"

/* A filter leaves bands with almost no noise, and whitening them would magnify every flaw of the
 * prior. So no band counts as quieter than `ridge_share` of a loud one. Hum and drift can be far
 * louder than the rest, so the loud band is the upper quartile. Float32 sums set the least ridge. */
static const double ridge_share = 1e-3, ridge_share_min = 1e-5;

planted_status autoregression_create(const Samples *s, Autoregression *model) {
    const int64_t n = s->length;
    *model = (Autoregression){.uneven_columns = false};
    TRY(windows_create(s, &model->windows));
    model->whitener = (Whitener){n, .taps = NEW(s->job->scratch, float, model->windows.size *n),
                                 .ridge = NEW(s->job->scratch, float, n)};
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
} Candidate;

/* The caller sets the size, the bands and the room for the factor. */
static void regress(const Candidate *c, Regression *r) {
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

/* The eigenvalues of a window's covariance sample the spectrum evenly. */
static planted_status add_ridge(Candidate *c, planted_error *error) {
    const int size = (int)smaller(c->size, NEAREST);
    double nearest[NEAREST * NEAREST], values[NEAREST];
    for (int a = 0; a < size; a++)
        COPY(nearest + a * size, c->covariance + a * c->size, size);
    TRY(symmetric_eigen(nearest, size, values, error));
    const double variance = fmax(c->covariance[0], 1e-30);
    c->ridge = clamp(ridge_share * values[size / 4], ridge_share_min * variance, ridge_share * variance);
    for (int a = 0; a < c->size; a++)
        c->covariance[a * c->size + a] += c->ridge;
    return PLANTED_OK;
}

static planted_status try_scales(Samples *s, const Windows *w, const RowSpikes *spikes, const float *scales, Candidate *c) {
    const Job *job = s->job;
    *c = (Candidate){w->size, 0, scales, NEW(job->scratch, double, w->size * w->size),
                     {w->size - 1, .factor = NEW(job->scratch, double, w->size * w->size)}, .criterion = INFINITY};
    double windows = 0, log_scales = 0;
    TRY(window_covariance(s, w, spikes, scales, c->covariance, &windows));
    TRY(add_ridge(c, job->error));
    for (int b = 1; b < w->size; b++)
        c->all.bands[b - 1] = b;
    regress(c, &c->all);
    for (int64_t j = 0; j < s->length; j++)
        if (scales[j] > 0) log_scales += 2 * logf(scales[j]) / (double)s->live;
    const double scales_cost = scales == s->alive ? 0 : 2 / selection_freedom(s, all_sets(s));
    for (int order = 0; order <= c->all.size; order++) {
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
static const Filter *filter_for(const Candidate *c, Available place, Filter *known, int known_count) {
    place.unbroken = (int)smaller(place.unbroken, c->order);
    if (c->order < NEAREST) place.nearest &= (UINT32_C(1) << c->order) - 1;
    Filter *filter = known + (place.nearest % (uint32_t)known_count + (uint32_t)place.unbroken) % (uint32_t)known_count;
    if (filter->taps[0] != 0 && filter->neighbours.unbroken == place.unbroken && filter->neighbours.nearest == place.nearest)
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

static planted_status set_taps(const Job *job, const Candidate *c, Autoregression *model) {
    enum { KNOWN = 67 }; /* few places differ in their neighbours, and a prime spreads those */
    Whitener *w = &model->whitener;
    const int64_t n = w->length;
    Filter *known = NEW(job->scratch, Filter, KNOWN);
    TRY(job_memory(job));
    w->bands = c->order + 1;
    for (int64_t j = 0; j < n; j++) {
        const double *taps = filter_for(c, model->windows.available[j], known, KNOWN)->taps;
        for (int b = 0; b < w->bands; b++)
            w->taps[b * n + j] = taps[b] == 0 ? 0 : (float)taps[b] * c->scales[j - w->lags[b]];
        w->ridge[j] = c->scales[j] > 0 ? (float)sqrt(c->ridge) / c->scales[j] : 0;
    }
    model->log_level = c->log_level;
    return PLANTED_OK;
}

planted_status autoregression_fit(Samples *s, LevelChoice columns, const Components *components,
                                  Autoregression *model) {
    const Job *job = s->job;
    const ArenaBlock *mark = job->scratch->newest;
    float *scales = NEW(job->scratch, float, s->length);
    RowSpikes spikes;
    TRY(row_spikes_create(job, &model->whitener, components, &spikes));
    Candidate even = {.criterion = INFINITY}, uneven = {.criterion = INFINITY};
    if (columns != LEVELS_UNEVEN) TRY(try_scales(s, &model->windows, &spikes, s->alive, &even));
    if (columns != LEVELS_EVEN) {
        TRY(equalising_scales(s, &spikes, scales));
        TRY(try_scales(s, &model->windows, &spikes, scales, &uneven));
    }
    model->uneven_columns = columns == LEVELS_UNEVEN || uneven.criterion < even.criterion;
    TRY(set_taps(job, model->uneven_columns ? &uneven : &even, model));
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}
