#include "spike/fitted/evenness.h"

#include "linalg/vectors.h"
#include "spike/fitted/row_model.h"

enum { LEVELLED, AS_GIVEN, VERSIONS };

/* Of some variances: their count, their sum, and the sum of their logarithms. */
enum { COUNT, SUM, LOG_SUM, MOMENTS };

/* A pass sums the rows' moments in each version, then their levels, then each column's count and
 * sum in each version. */
enum { LEVELS = VERSIONS * MOMENTS, COLUMNS, COLUMN_SUMS = LOG_SUM };

typedef struct {
    const FittedRows *fitted;
    RowModel model;
} Task;

static void add_variance(double *moments, double variance) {
    if (!(variance > 0)) return;
    moments[COUNT]++;
    moments[SUM] += variance;
    moments[LOG_SUM] += log(variance);
}

/* Bartlett's measure: the log of the arithmetic mean over the geometric one. */
static double unevenness(const double *moments) {
    return log(moments[SUM] / moments[COUNT]) - moments[LOG_SUM] / moments[COUNT];
}

/* Levels that were fitted to so many cells each lower the unevenness by 1/cells even in even noise,
 * and add as much error. As in Akaike's criterion, they must gain twice that. */
static bool is_better_as_given(const double *moments, double cells) {
    return unevenness(moments + AS_GIVEN * MOMENTS) <
           unevenness(moments + LEVELLED * MOMENTS) + 2 / cells;
}

/* Second differences along each spatial axis, as in Immerkaer's estimate of an image's noise
 * (1996). They are NaN at the edges, and beside any cell that is. */
static void keep_high_frequencies(const Shape *shape, float *row, float *work) {
    const SpatialAxes axes = shape_spatial_axes(shape);
    const int64_t n = shape_size(shape);
    for (int a = 0; a < axes.count && shape->extent[axes.axis[a]] > 2; a++) {
        const int64_t step = shape_size_from(shape, axes.axis[a] + 1),
                      line = step * shape->extent[axes.axis[a]];
        COPY(work, row, n);
        for (int64_t first = 0; first < n; first += line) {
            for (int64_t j = first + step; j < first + line - step; j++)
                row[j] = work[j - step] - 2 * work[j] + work[j + step];
            for (int64_t j = first; j < first + step; j++)
                row[j] = row[j + line - step] = NAN;
        }
    }
}

/* Adds the squares of the residual's high frequencies to each column's sum, and counts them there.
 * Returns their mean. The row itself says which cells are missing. */
static double add_squares(const planted_recovery *r, const float *row, const float *residual,
                          double *columns, float *work) {
    double sum = 0, count = 0;
    for (int64_t j = 0; j < r->length; j++)
        work[j] = isnan(row[j]) || whitener_diagonal(&r->whitener, j) == 0 ? NAN : residual[j];
    keep_high_frequencies(&r->shape, work, work + r->length);
    for (int64_t j = 0; j < r->length; j++) {
        if (isnan(work[j])) continue;
        columns[j * COLUMN_SUMS + COUNT]++;
        columns[j * COLUMN_SUMS + SUM] += square(work[j]);
        count++;
        sum += square(work[j]);
    }
    return sum / count;
}

static void add_tile(const void *context, const Tile *tile) {
    const Task *task = context;
    const planted_recovery *r = task->fitted->recovery;
    const int64_t n = r->length;
    float *work = tile->scratch + row_work_size(&task->model);
    double *columns = tile->sums + COLUMNS;
    for (int64_t i = 0; i < tile->count; i++) {
        const float *row = fitted_row(task->fitted, tile, i);
        const double level = fitted_level(task->fitted, tile, i);
        float *residual = fit_row(&task->model, row, level, tile->scratch).residual;
        scale_f32(residual, 1 / sqrt(level), residual, n);
        const double variance = add_squares(r, row, residual, columns, work);
        if (!(variance > 0)) continue;
        add_variance(tile->sums + LEVELLED * MOMENTS, variance);
        add_variance(tile->sums + AS_GIVEN * MOMENTS, variance * level);
        tile->sums[LEVELS] += level;
        unwhiten(&r->whitener, residual);
        add_squares(r, row, residual, columns + AS_GIVEN * COLUMN_SUMS * n, work);
    }
}

static int64_t sum_count(const planted_recovery *r) {
    return COLUMNS + r->length * VERSIONS * COLUMN_SUMS;
}

static planted_status measure(FittedRows *fitted, double *sums) {
    const planted_recovery *r = fitted->recovery;
    Task task = {.fitted = fitted};
    TRY(model_for_posterior(fitted->observation->job, r, NULL, fitted->errors, &task.model));
    return learning_pass(fitted,
                         (Visitor){add_tile, &task, row_work_size(&task.model) + 2 * r->length,
                                   .sum_count = sum_count(r)},
                         sums);
}

/* A second difference mixes three columns, with the shares 1/6, 4/6 and 1/6 of its variance. Their
 * squares add up to a half, so along each axis it keeps half of the columns' sampling variance. */
static bool columns_are_better_as_given(const planted_recovery *r, const double *columns,
                                        double rows) {
    double moments[VERSIONS * MOMENTS] = {0};
    for (int version = 0; version < VERSIONS; version++)
        for (int64_t j = 0; j < r->length; j++, columns += COLUMN_SUMS)
            add_variance(moments + version * MOMENTS, columns[SUM] / columns[COUNT]);
    return is_better_as_given(moments, ldexp(rows, shape_spatial_axes(&r->shape).count));
}

static void even_out_columns(const Samples *samples, planted_recovery *r) {
    double variance = 0;
    for (int64_t j = 0; j < r->length; j++)
        if (r->whitener.taps[j] > 0) variance += 1 / square(r->whitener.taps[j]);
    r->noise *= sqrt(variance / (double)samples->active_count);
    COPY(r->whitener.taps, samples->active, r->length);
}

planted_status reconsider_levels(FittedRows *fitted) {
    const Observation *o = fitted->observation;
    const NoiseModel *m = &o->noise_model;
    planted_recovery *r = fitted->recovery;
    const bool doubts_rows = m->uneven_rows && m->settings.rows == LEVELS_AUTO,
               doubts_columns = m->uneven_columns && m->settings.columns == LEVELS_AUTO;
    if (!doubts_rows && !doubts_columns) return PLANTED_OK;
    const ArenaBlock *mark = o->job->scratch->newest;
    double *sums = NEW(o->job->scratch, double, sum_count(r));
    TRY(job_memory(o->job));
    TRY(measure(fitted, sums));
    if (doubts_columns && columns_are_better_as_given(r, sums + COLUMNS, sums[COUNT]))
        even_out_columns(&o->samples, r);
    if (doubts_rows && is_better_as_given(sums, (double)o->active_count)) {
        r->uneven_rows = false;
        r->noise *= sqrt(sums[LEVELS] / sums[COUNT]);
    }
    arena_rewind(o->job->scratch, mark);
    return PLANTED_OK;
}
