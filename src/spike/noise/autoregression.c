#include "spike/noise/autoregression.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "spike/data/visit.h"

/* This many cells fix the spectrum to half a percent, and more would only cost time. */
enum { CELLS_MAX = 1 << 21, CELLS_PER_NEIGHBOUR = 20 };

/* A filter leaves bands with almost no noise, and whitening them would magnify every flaw of the
 * prior. So no band counts as quieter than `ridge_share` of a loud one. Hum and drift can be far
 * louder than the rest, so the loud band is the upper quartile. Float32 sums set the least ridge. */
static const double ridge_share = 1e-3, ridge_share_min = 1e-6;

enum { GRAM = BANDS_MAX * BANDS_MAX };

/* Over places with all their neighbours: sums of products of the place (0) and its neighbours. */
typedef struct {
    double at[GRAM];
    double rows; /* that were visited */
} Gram;

/* A row loses shapes[k] times its product with filters[k]. */
typedef struct {
    Rows filters, shapes;
    double noise_variance; /* along each; it goes with the spike, and is put back as a row */
} Spikes;

typedef struct {
    const Autoregression *model;
    Spikes spikes;
    const float *scales;
    int64_t padding;
    int32_t picks[BANDS_MAX];
    double scale;
} Task;

static uint32_t first_bits(int count) {
    return (uint32_t)((UINT64_C(1) << count) - 1);
}

planted_status autoregression_create(const Samples *s, Autoregression *model) {
    Arena *arena = s->job->scratch;
    const int64_t n = s->length;
    *model = (Autoregression){.neighbours = neighbours_of(&s->shape),
                              .masks = NEW(arena, uint32_t, n),
                              .complete = NEW(arena, float, n)};
    TRY(job_memory(s->job));
    neighbour_masks(&model->neighbours, s->alive, model->masks);
    int *count = &model->neighbours.count;
    for (;; *count = *count * 3 / 4) {
        double places = 0;
        for (int64_t j = 0; j < n; j++)
            places += model->complete[j] =
                s->alive[j] * (float)((~model->masks[j] & first_bits(*count)) == 0);
        const double cells = places * selection_freedom(s, all_sets(s));
        if (*count == 0 || (8 * places >= (double)s->live && cells >= CELLS_PER_NEIGHBOUR * *count))
            break;
    }
    model->whitener = (Whitener){n, .taps = NEW(arena, float, (*count + 1) * n),
                                 .ridge = NEW(arena, float, n)};
    COPY(model->whitener.lags + 1, model->neighbours.lags, *count);
    return job_memory(s->job);
}

static planted_status spikes_in_rows(const Job *job, const Whitener *w, const Components *c,
                                     Spikes *spikes) {
    const int64_t n = w->length, count = c ? c->count : 0;
    float *filters = NEW(job->scratch, float, count *n), *shapes = NEW(job->scratch, float, count *n);
    TRY(job_memory(job));
    for (int64_t at = 0; at < count * n; at += n) {
        whiten_transposed(w, COPY(shapes + at, c->vectors + at, n), filters + at);
        unwhiten(w, COPY(shapes + at, c->vectors + at, n));
    }
    *spikes = (Spikes){{filters, count, n, n}, {shapes, count, n, n}, c ? square(c->setting.noise) : 0};
    return PLANTED_OK;
}

/* Levels row i of the tile in place, without its spikes. */
static float *noise_of_row(const Task *task, const Tile *tile, int64_t i) {
    const int64_t n = task->model->whitener.length;
    float *row = tile->rows + i * n, scores[FACTORS_MAX];
    scale_f32(row, task->scale * sqrt(data_weight(tile->data, tile->first + i)), row, n);
    kernels()->dot_rows(&task->spikes.filters, NULL, row, scores);
    scale_f32(scores, -1, scores, task->spikes.filters.count);
    kernels()->add_rows(&task->spikes.shapes, NULL, scores, row);
    return row;
}

/* `scratch` holds the padding, which is zero, and two rows. */
static void add_to_gram(const Task *task, const float *row, double weight, float *scratch,
                        double *gram) {
    const int64_t n = task->model->whitener.length;
    float *scaled = scratch + task->padding, *masked = scaled + n, products[BANDS_MAX];
    times_f32(scaled, row, task->scales, n);
    for (int a = 0; a <= task->model->neighbours.count; a++) {
        times_f32(masked, scratch + task->picks[a], task->model->complete, n);
        kernels()->dot_rows(&(Rows){scratch, a + 1, n, 1}, task->picks, masked, products);
        for (int b = 0; b <= a; b++)
            gram[a * BANDS_MAX + b] += weight * products[b];
    }
}

static void gram_of_tile(const void *task, const Tile *tile) {
    for (int64_t i = 0; i < tile->count; i++) {
        add_to_gram(task, noise_of_row(task, tile, i), 1, tile->scratch, tile->sums);
        tile->sums[GRAM] += data_weight(tile->data, tile->first + i) > 0;
    }
}

static planted_status sum_gram(Samples *s, Task *task, Gram *gram) {
    const int64_t floats = task->padding + 2 * s->length;
    float *scratch = NEW(s->job->scratch, float, floats);
    double sums[GRAM + 1] = {0};
    TRY(job_memory(s->job));
    for (int set = 0; set < s->set_count; set++) {
        task->scale = set_scale(s, set);
        TRY(data_visit(s->job, &s->sets[set],
                       &(Visitor){gram_of_tile, task, floats, GRAM + 1, 4 * VISIT_ROWS, CELLS_MAX}, sums));
    }
    gram->rows = sums[GRAM];
    for (int64_t k = 0; k < task->spikes.shapes.count; k++)
        add_to_gram(task, task->spikes.shapes.data + k * s->length,
                    gram->rows * task->spikes.noise_variance, scratch, sums);
    const double cells = gram->rows * dot_f32(task->model->complete, task->model->complete, s->length);
    for (int a = 0; a < BANDS_MAX; a++)
        for (int b = 0; b <= a; b++)
            gram->at[a * BANDS_MAX + b] = gram->at[b * BANDS_MAX + a] = sums[a * BANDS_MAX + b] / cells;
    return PLANTED_OK;
}

static void squares_of_tile(const void *context, const Tile *tile) {
    const Task *task = context;
    for (int64_t i = 0; i < tile->count; i++) {
        const float *row = noise_of_row(task, tile, i);
        for (int64_t j = 0; j < task->model->whitener.length; j++)
            tile->sums[j] += square(row[j]);
    }
}

static planted_status measure_scales(Samples *s, Task *task, float *scales) {
    const int64_t n = s->length;
    double *squares = NEW(s->job->scratch, double, n);
    TRY(job_memory(s->job));
    for (int set = 0; set < s->set_count; set++) {
        task->scale = set_scale(s, set);
        TRY(data_visit(s->job, &s->sets[set], &(Visitor){squares_of_tile, task, .sum_count = n}, squares));
    }
    for (int64_t j = 0; j < n; j++) {
        double variance = squares[j] / selection_freedom(s, all_sets(s));
        for (int64_t k = 0; k < task->spikes.shapes.count; k++)
            variance += task->spikes.noise_variance * square(task->spikes.shapes.data[k * n + j]);
        scales[j] = s->alive[j] > 0 && variance > 0 ? (float)(1 / sqrt(variance)) : s->alive[j];
    }
    return PLANTED_OK;
}

/* The Gram matrix's eigenvalues sample the spectrum evenly. */
static planted_status add_ridge(Gram *gram, int size, double *ridge, planted_error *error) {
    double copy[GRAM], values[BANDS_MAX];
    for (int a = 0; a < size; a++)
        COPY(copy + a * size, gram->at + a * BANDS_MAX, size);
    TRY(symmetric_eigen(copy, size, values, error));
    const double variance = fmax(gram->at[0], 1e-30);
    *ridge = clamp(ridge_share * values[size / 4], ridge_share_min * variance, ridge_share * variance);
    for (int a = 0; a < size; a++)
        gram->at[a * BANDS_MAX + a] += *ridge;
    return PLANTED_OK;
}

/* The filter that gives a place's residual on the neighbours in `mask`, with variance 1. */
typedef struct {
    uint32_t mask;
    double taps[BANDS_MAX]; /* the first is 0 until it is solved */
} Filter;

static Filter solve_filter(const Gram *gram, uint32_t mask) {
    int bands[NEIGHBOURS_MAX], size = 0;
    for (int b = 0; b < NEIGHBOURS_MAX; b++)
        if (mask >> b & 1) bands[size++] = b + 1;
    double matrix[GRAM], slopes[NEIGHBOURS_MAX], variance = gram->at[0];
    for (int a = 0; a < size; a++) {
        slopes[a] = gram->at[bands[a]];
        for (int b = 0; b < size; b++)
            matrix[a * size + b] = gram->at[bands[a] * BANDS_MAX + bands[b]];
    }
    if (size > 0 && cholesky(matrix, size))
        cholesky_solve(matrix, size, slopes, 1);
    else
        size = 0;
    for (int a = 0; a < size; a++)
        variance -= slopes[a] * gram->at[bands[a]];
    Filter filter = {mask, {1 / sqrt(fmax(variance, ridge_share_min * gram->at[0] / 2))}};
    for (int a = 0; a < size; a++)
        filter.taps[bands[a]] = -slopes[a] * filter.taps[0];
    return filter;
}

typedef struct {
    Gram gram;
    const float *scales;
    double ridge, log_level, criterion; /* Akaike's, for each cell */
    int order;
} Candidate;

static planted_status try_scales(Samples *s, Task *task, const float *scales, Candidate *c) {
    const int count = task->model->neighbours.count;
    double log_scales = 0;
    for (int64_t j = 0; j < s->length; j++)
        if (scales[j] > 0) log_scales += 2 * logf(scales[j]) / (double)s->live;
    *c = (Candidate){.scales = task->scales = scales, .criterion = INFINITY};
    TRY(sum_gram(s, task, &c->gram));
    TRY(add_ridge(&c->gram, count + 1, &c->ridge, s->job->error));
    const double cells = c->gram.rows * (double)s->live,
                 scales_cost = scales == s->alive ? 0 : 2 / selection_freedom(s, all_sets(s));
    for (int order = count;; order = order * 3 / 4) {
        const double log_level = -2 * log(solve_filter(&c->gram, first_bits(order)).taps[0]) - log_scales,
                     criterion = log_level + 2 * order / cells + scales_cost;
        if (criterion < c->criterion) {
            c->order = order;
            c->log_level = log_level;
            c->criterion = criterion;
        }
        if (order == 0) return PLANTED_OK;
    }
}

static planted_status set_taps(const Job *job, const Candidate *c, Autoregression *model) {
    enum { REMEMBERED = 251 }; /* few masks differ, and a prime spreads them */
    Whitener *w = &model->whitener;
    const int64_t n = w->length;
    Filter *filters = NEW(job->scratch, Filter, REMEMBERED);
    TRY(job_memory(job));
    w->bands = c->order + 1;
    for (int64_t j = 0; j < n; j++) {
        const uint32_t mask = model->masks[j] & first_bits(c->order);
        Filter *filter = filters + mask % REMEMBERED;
        if (filter->mask != mask || filter->taps[0] == 0) *filter = solve_filter(&c->gram, mask);
        for (int b = 0; b < w->bands; b++)
            w->taps[b * n + j] =
                filter->taps[b] == 0 ? 0 : (float)filter->taps[b] * c->scales[j - w->lags[b]];
        w->ridge[j] = c->scales[j] > 0 ? (float)sqrt(c->ridge) / c->scales[j] : 0;
    }
    model->log_level = c->log_level;
    return PLANTED_OK;
}

planted_status autoregression_fit(Samples *s, LevelChoice columns, const Components *spikes,
                                  Autoregression *model) {
    const Job *job = s->job;
    const ArenaBlock *mark = job->scratch->newest;
    const int64_t *lags = model->whitener.lags;
    Task task = {.model = model};
    for (int b = 0; b <= model->neighbours.count; b++)
        task.padding = larger(task.padding, lags[b]);
    for (int b = 0; b <= model->neighbours.count; b++)
        task.picks[b] = (int32_t)(task.padding - lags[b]);
    float *scales = NEW(job->scratch, float, s->length);
    TRY(spikes_in_rows(job, &model->whitener, spikes, &task.spikes));
    Candidate even = {.criterion = INFINITY}, uneven = {.criterion = INFINITY};
    if (columns != LEVELS_UNEVEN) TRY(try_scales(s, &task, s->alive, &even));
    if (columns != LEVELS_EVEN) {
        TRY(measure_scales(s, &task, scales));
        TRY(try_scales(s, &task, scales, &uneven));
    }
    model->uneven_columns = columns == LEVELS_UNEVEN || uneven.criterion < even.criterion;
    TRY(set_taps(job, model->uneven_columns ? &uneven : &even, model));
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}
