#include "spike/noise/windows.h"

#include "linalg/vectors.h"
#include "spike/data/visit.h"

#include <stdlib.h>

/* This many cells give the spectrum of an autoregression of order 128 to about 1%, by the variance
 * 2 order / cells. More would only cost time. */
enum { CELLS_MAX = 1 << 21 };

/* A regression on p neighbours over m windows adds about p/m to the prediction error, so this many
 * windows for each neighbour keep that near 1%. */
enum { WINDOWS_PER_NEIGHBOUR = 80 };

/* At least one place in this many must have a whole window, so that the fit does not rest on a
 * corner of the sample. Very long rows get only the nearest neighbours, to keep the whitener near
 * 32 MB. */
enum { PLACES_PER_WHOLE = 8, TAPS_MAX = 1 << 23 };

/* Pairs that lie equally far apart share their products of cells, so they are sorted by
 * distance. */
struct WindowPair {
    int32_t distance, later_lag, entry;
};

static int by_distance(const void *a, const void *b) {
    const WindowPair *left = a, *right = b;
    return left->distance != right->distance ? left->distance - right->distance
                                             : left->entry - right->entry;
}

static int64_t pair_count(const Windows *w) {
    return w->size * (w->size + 1) / 2;
}

planted_status windows_create(const Samples *s, int capacity, Windows *w) {
    Arena *arena = s->job->scratch;
    const int64_t n = s->length;
    const Neighbours neighbours =
        neighbours_of(&s->shape, (int)smaller(capacity, larger(NEAREST, TAPS_MAX / n)));
    *w = (Windows){.available = NEW(arena, Available, n), .whole = NEW(arena, float, n)};
    TRY(job_memory(s->job));
    find_available(&neighbours, s->active, w->available);
    int count = neighbours.count;
    for (;; count = count * 3 / 4) {
        w->whole_count = 0;
        for (int64_t j = 0; j < n; j++)
            w->whole_count += w->whole[j] = w->available[j].unbroken >= count ? s->active[j] : 0;
        if (count == 0 ||
            (PLACES_PER_WHOLE * w->whole_count >= (double)s->active_count &&
             w->whole_count * selection_freedom(s, all_sets(s)) >= WINDOWS_PER_NEIGHBOUR * count))
            break;
    }
    w->size = count + 1;
    COPY(w->lags + 1, neighbours.lags, count);
    WindowPair *pair = w->pairs = NEW(arena, WindowPair, pair_count(w));
    TRY(job_memory(s->job));
    for (int a = 0; a < w->size; a++)
        for (int b = 0; b <= a; b++)
            *pair++ = (WindowPair){(int32_t)llabs(w->lags[a] - w->lags[b]),
                                   (int32_t)smaller(w->lags[a], w->lags[b]), a * w->size + b};
    qsort(w->pairs, (size_t)pair_count(w), sizeof *pair, by_distance);
    return PLANTED_OK;
}

planted_status row_spikes_create(const Job *job, const Whitener *w, const Components *c,
                                 RowSpikes *spikes) {
    const int64_t n = w->length, count = c ? c->count : 0;
    float *filters = NEW(job->scratch, float, count *n),
          *shapes = NEW(job->scratch, float, count *n);
    TRY(job_memory(job));
    for (int64_t at = 0; at < count * n; at += n) {
        whiten_transposed(w, COPY(shapes + at, c->vectors + at, n), filters + at);
        unwhiten(w, COPY(shapes + at, c->vectors + at, n));
    }
    *spikes =
        (RowSpikes){{filters, count, n, n}, {shapes, count, n, n}, c ? square(c->regime.noise) : 0};
    return PLANTED_OK;
}

void remove_row_spikes(const RowSpikes *spikes, float *row) {
    float scores[FACTORS_MAX];
    kernels()->dot_rows(&spikes->filters, NULL, row, scores);
    scale_f32(scores, -1, scores, spikes->filters.count);
    kernels()->add_rows(&spikes->shapes, NULL, scores, row);
}

typedef struct {
    const Windows *windows;
    const RowSpikes *spikes;
    const float *scales;
    double scale;
} Task;

/* Weighs row i of the tile in place, and takes out its spikes. */
static float *noise_of_row(const Task *task, const Tile *tile, int64_t i) {
    const int64_t n = tile->data->matrix.columns;
    float *row = tile->rows + i * n;
    scale_f32(row, task->scale * sqrt(data_weight(tile->data, tile->first + i)), row, n);
    remove_row_spikes(task->spikes, row);
    return row;
}

/* Adds to the lower triangle. `products` holds one row. */
static void add_windows(const Windows *w, Rows rows, double weight, float *products, double *sums) {
    const int64_t n = rows.width;
    for (const WindowPair *pair = w->pairs; pair < w->pairs + pair_count(w); pair++) {
        const int64_t distance = pair->distance, first = distance + pair->later_lag;
        for (int64_t i = 0; i < rows.count && (pair == w->pairs || distance != pair[-1].distance);
             i++)
            kernels()->multiply_add(products, rows.data + i * n, rows.data + i * n + distance,
                                    i ? products : NULL, n - distance);
        sums[pair->entry] += weight * dot_f32(products, w->whole + first, n - first);
    }
}

static void add_tile(const void *context, const Tile *tile) {
    const Task *task = context;
    const int64_t n = tile->data->matrix.columns;
    for (int64_t i = 0; i < tile->count; i++) {
        float *row = noise_of_row(task, tile, i);
        times_f32(row, row, task->scales, n);
        tile->sums[0] += data_weight(tile->data, tile->first + i) > 0;
    }
    add_windows(task->windows, (Rows){tile->rows, tile->count, n, n}, 1, tile->scratch,
                tile->sums + 1);
}

planted_status window_covariance(Samples *s, const Windows *w, const RowSpikes *spikes,
                                 const float *scales, double *covariance, double *count) {
    const int64_t n = s->length, entries = w->size * w->size, spike_count = spikes->shapes.count;
    float *shapes = NEW(s->job->scratch, float, (spike_count + 1) * n);
    double *sums = NEW(s->job->scratch, double, 1 + entries); /* the rows come first */
    TRY(job_memory(s->job));
    for (int set = 0; set < s->set_count; set++) {
        const Task task = {w, spikes, scales, set_scale(s, set)};
        TRY(data_visit(
            s->job, &s->sets[set],
            &(Visitor){add_tile, &task, n, 1 + entries, 4 * VISIT_ROWS, .cells_max = CELLS_MAX},
            sums));
    }
    for (int64_t k = 0; k < spike_count; k++)
        times_f32(shapes + k * n, spikes->shapes.data + k * n, scales, n);
    if (spike_count)
        add_windows(w, (Rows){shapes, spike_count, n, n}, sums[0] * spikes->noise_variance,
                    shapes + spike_count * n, sums + 1);
    *count = fmax(1, sums[0] * w->whole_count);
    rescale(COPY(covariance, sums + 1, entries), 1 / *count, entries);
    mirror_lower(covariance, w->size);
    return PLANTED_OK;
}

static void add_squares(const void *context, const Tile *tile) {
    for (int64_t i = 0; i < tile->count; i++) {
        const float *row = noise_of_row(context, tile, i);
        for (int64_t j = 0; j < tile->data->matrix.columns; j++)
            tile->sums[j] += square(row[j]);
    }
}

planted_status equalising_scales(Samples *s, const RowSpikes *spikes, float *scales) {
    const int64_t n = s->length;
    double *squares = NEW(s->job->scratch, double, n);
    TRY(job_memory(s->job));
    for (int set = 0; set < s->set_count; set++) {
        const Task task = {.spikes = spikes, .scale = set_scale(s, set)};
        TRY(data_visit(s->job, &s->sets[set], &(Visitor){add_squares, &task, .sum_count = n},
                       squares));
    }
    for (int64_t j = 0; j < n; j++) {
        double variance = squares[j] / selection_freedom(s, all_sets(s));
        for (int64_t k = 0; k < spikes->shapes.count; k++)
            variance += spikes->noise_variance * square(spikes->shapes.data[k * n + j]);
        scales[j] = s->active[j] > 0 && variance > 0 ? (float)(1 / sqrt(variance)) : s->active[j];
    }
    return PLANTED_OK;
}
