#include "spike/noise/imputation.h"

#include "linalg/conjugate_gradients.h"
#include "linalg/vectors.h"
#include "random/rng.h"
#include "spike/data/visit.h"

/* Each step of conjugate gradients lowers the whitened row's energy. Once two in a row gain less
 * than this share of one cell's, what is left is far below the noise. */
static const double negligible_gain = 1e-3;

/* A budget: the cells that are sampled to measure a spike's share. */
enum { SHARE_CELLS_MAX = 1 << 18 };

typedef struct {
    const Samples *samples;
    const Whitener *whitener;
    double level; /* of whitened, standardised noise in a row of weight 1 */
    const float *direction;
    int set;
} Task;

enum {
    RESIDUAL,
    IMAGE,
    GAPS,
    GRADIENT,
    STEP,
    SOLVER,
    VECTORS = SOLVER + CONJUGATE_GRADIENT_VECTORS
};

typedef struct {
    const Whitener *whitener;
    const float *gaps; /* 1 for each missing cell of a column that varies, and otherwise 0 */
    float *image;
} Gaps;

/* The missing cells' part of W' times the image, which is overwritten. */
static void pull_back(const Gaps *g, float *out) {
    whiten_transposed(g->whitener, g->image, out);
    times_f32(out, out, g->gaps, g->whitener->length);
}

static void apply_to_gaps(const void *gaps, const float *in, float *out) {
    const Gaps *g = gaps;
    whiten(g->whitener, in, g->image);
    pull_back(g, out);
}

/* Least squares: moves the missing cells of `entries` so that the whitened row comes closest to a
 * target. RESIDUAL holds the target less that row, both before and after. */
static void solve_missing(const Task *task, const Tile *tile, int64_t row, double least_gain,
                          float *entries) {
    const MissingCells *missing = &tile->data->missing;
    const int64_t n = task->whitener->length;
    float *v = tile->scratch, *marks = ZERO(v + GAPS * n, n), *step = ZERO(v + STEP * n, n);
    for (int64_t at = missing->starts[row]; at < missing->starts[row + 1]; at++)
        marks[missing->columns[at]] = tile->data->energies[missing->columns[at]] > 0 ? 1.0f : 0.0f;
    const Gaps gaps = {task->whitener, marks, COPY(v + IMAGE * n, v + RESIDUAL * n, n)};
    pull_back(&gaps, v + GRADIENT * n);
    conjugate_gradients(&(Quadratic){n, apply_to_gaps, &gaps, .least_gain = least_gain},
                        v + GRADIENT * n, step, v + SOLVER * n);
    add_scaled_f32(entries, 1, step, n);
    whiten(task->whitener, step, gaps.image);
    add_scaled_f32(v + RESIDUAL * n, -1, gaps.image, n);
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
