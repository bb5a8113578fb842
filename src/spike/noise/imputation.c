#include "spike/noise/imputation.h"

#include "linalg/vectors.h"
#include "random/rng.h"
#include "spike/data/visit.h"

/* Each step of conjugate gradients lowers the whitened row's energy. Once two in a row gain less
 * than this share of one cell's, what is left is far below the noise. */
static const double negligible_gain = 1e-3;

/* Budgets: the steps for one row, and the cells that are sampled to measure a spike's share. */
enum { STEPS_MAX = 300, SHARE_CELLS_MAX = 1 << 18 };

typedef struct {
    const Samples *samples;
    const Whitener *whitener;
    double level; /* of whitened, standardised noise in a row of weight 1 */
    const float *direction;
    int set;
} Task;

enum { RESIDUAL, GRADIENT, SEARCH, IMAGE, SPARE, VECTORS };

/* The descent direction of |residual|^2 / 2 among the row's missing cells. Returns its squared
 * norm. */
static double descend(const Task *task, const Tile *tile, int64_t row) {
    const MissingCells *missing = &tile->data->missing;
    const int64_t n = task->whitener->length;
    float *v = tile->scratch, *gradient = v + GRADIENT * n;
    whiten_transposed(task->whitener, COPY(v + SPARE * n, v + RESIDUAL * n, n), v + IMAGE * n);
    ZERO(gradient, n);
    for (int64_t at = missing->starts[row]; at < missing->starts[row + 1]; at++)
        if (tile->data->energies[missing->columns[at]] > 0)
            gradient[missing->columns[at]] = v[IMAGE * n + missing->columns[at]];
    return dot_f32(gradient, gradient, n);
}

/* Least squares, by conjugate gradients: moves the missing cells of `entries` so that the whitened
 * row comes closest to a target. RESIDUAL holds the target less that row, both before and after. */
static void solve_missing(const Task *task, const Tile *tile, int64_t row, double least_gain,
                          float *entries) {
    const int64_t n = task->whitener->length;
    float *v = tile->scratch, *search = v + SEARCH * n, *image = v + IMAGE * n;
    double slope = descend(task, tile, row);
    COPY(search, v + GRADIENT * n, n);
    for (int step = 0, idle = 0; step < STEPS_MAX && idle < 2 && slope > 0; step++) {
        whiten(task->whitener, search, image);
        const double length = slope / fmax(dot_f32(image, image, n), 1e-30), before = slope;
        add_scaled_f32(entries, length, search, n);
        add_scaled_f32(v + RESIDUAL * n, -length, image, n);
        idle = length * slope < least_gain ? idle + 1 : 0;
        slope = descend(task, tile, row);
        mix_f32(search, 1, v + GRADIENT * n, slope / before, search, n);
    }
}

/* With white noise as the target, the solution is a draw from the conditional law. Each imputation
 * has new targets, or the next fit would take the old ones for a signal. */
static void impute_tile(const void *context, const Tile *tile) {
    const Task *task = context;
    const MissingCells *missing = &tile->data->missing;
    const int64_t n = task->whitener->length;
    float *residual = tile->scratch + RESIDUAL * n, *image = tile->scratch + IMAGE * n;
    for (int64_t i = 0, row = tile->first; i < tile->count; i++, row++) {
        if (missing->starts[row] == missing->starts[row + 1]) continue;
        const double level = task->level / sqrt(data_weight(tile->data, row));
        float *entries = tile->rows + i * n;
        draw_normals((RngKey){task->samples->job->seed, PURPOSE_FILL,
                              (uint64_t)(SETS_MAX * (missing->imputations * tile->data->all_rows +
                                                     tile->number + i) +
                                         task->set)},
                     residual, n);
        whiten(task->whitener, entries, image);
        mix_f32(residual, level, residual, -1, image, n);
        solve_missing(task, tile, row, negligible_gain * square(level), entries);
        for (int64_t at = missing->starts[row]; at < missing->starts[row + 1]; at++)
            missing->values[at] = entries[missing->columns[at]];
    }
}

planted_status impute_missing(Samples *s, const Whitener *whitener, double noise) {
    for (int set = 0; set < s->set_count; set++) {
        DataMatrix *data = &s->sets[set];
        const Task task = {s, whitener, noise / set_scale(s, set), .set = set};
        if (data->missing.share == 0) continue;
        TRY(data_visit(s->job, data,
                       &(Visitor){impute_tile, &task, VECTORS * s->length, .run_rows = VISIT_ROWS},
                       NULL));
        data->missing.imputed = true;
        data->missing.imputations++;
        TRY(data_refresh(s->job, data));
        TRY(data_recentre(s->job, data));
    }
    return PLANTED_OK;
}

planted_status zero_missing(Samples *s) {
    DataMatrix *data = &s->sets[DATA];
    ZERO(data->missing.values, data->missing.starts[data->matrix.rows]);
    data->missing.imputed = false;
    TRY(data_refresh(s->job, data));
    return data_recentre(s->job, data);
}

/* A row with missing cells shows only a projection P y of the spike, so along y its energy is
 * scaled by (y'P y)^2. */
static void add_shares(const void *context, const Tile *tile) {
    const Task *task = context;
    const DataMatrix *data = tile->data;
    const int64_t n = task->whitener->length;
    float *seen = tile->scratch + RESIDUAL * n;
    for (int64_t i = 0, row = tile->first; i < tile->count; i++, row++) {
        double overlap = 0;
        COPY(seen, task->direction, n);
        if (data->missing.imputed) {
            solve_missing(task, tile, row, square(negligible_gain), tile->rows + i * n);
            overlap = dot_f32(seen, seen, n);
        } else {
            tile_set_missing(tile, i, 0, seen);
            for (int64_t j = 0; j < n; j++)
                overlap += data->energies[j] > 0 ? square(seen[j]) / data->presence[j] : 0;
        }
        tile->sums[0] += data_weight(data, row) * square(overlap);
        tile->sums[1] += data_weight(data, row);
    }
}

planted_status share_left_by_missing(Samples *s, const Whitener *whitener, const float *direction,
                                     double *share) {
    const Task task = {s, whitener, .direction = direction};
    double sums[2] = {0};
    TRY(data_visit(s->job, &s->sets[DATA],
                   &(Visitor){add_shares, &task, VECTORS * s->length, 2, 4 * VISIT_ROWS,
                              .cells_max = SHARE_CELLS_MAX},
                   sums));
    *share = sums[0] > 0 ? sums[0] / sums[1] : 1;
    return PLANTED_OK;
}
