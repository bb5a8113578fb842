#include "regression/outliers/outliers.h"

#include "base/order.h"
#include "regression/outliers/fence.h"
#include "regression/schemas.h"

#include <stdlib.h>

enum { WARNINGS_MAX = 5 };

/* Errors are rare. If more than one row in so many is flagged, the data have heavy tails, and no
 * row is left out. For inputs that leaves room for a code in 5% of a column. Both are conventions.
 */
enum { ROWS_PER_INPUT_OUTLIER = 12, ROWS_PER_RESPONSE_OUTLIER = 50 };

/* A residual is outlying at this multiple of the 90th percentile of its neighbours' sizes. For
 * normal noise that is 5 x 1.645 = 8.2 standard deviations. */
static const double outlying_multiple = 5;

/* The response has unit variance, and a residual under half of that cannot harm the fit. */
static const double harmless_residual = 0.5;

/* Neighbours are bins of the index with equal counts, in an even sample of the rows. With 40 rows,
 * a bin's percentile is safe from up to four outliers. */
enum { SAMPLE_MAX = 2000, BINS_MAX = 8, BIN_ROWS_MIN = 40 };

/* The index is in float32, so the curve's own end rows may lie this far outside its range. */
static const double range_rounding = 1e-3;

void report_outlier(OutlierLog *log, const Design *design, const Column *column, int64_t table_row,
                    const char *why) {
    const Job *job = log->job;
    const char *cell = arena_print(job->scratch, "%s of column '%s' holds %.6g",
                                   table_row_name(design->table, table_row).text, column->name,
                                   column_cell(column, table_row));
    if (!cell) return;
    result_append(job->result, &index_keys.stray_cells, "%s", cell);
    if (log->count < WARNINGS_MAX)
        result_warn(job->result,
                    "%s, %s; the row is left out (" OPTION("screen false") " keeps it)", cell, why);
    if (log->count == WARNINGS_MAX)
        result_warn(
            job->result,
            "more rows are left out in the same way; \"stray_cells\" in the JSON report lists all");
    log->count++;
}

/* Returns how many rows are not kept. */
static int64_t keep_rows_inside(const Design *design, const Fence *fences, bool *kept) {
    const int64_t width = design->width;
    int64_t outside = 0;
    for (int64_t i = 0; i < design->rows; i++) {
        bool inside = true;
        for (int64_t j = 0; j < width; j++)
            inside &= (design->x[i * width + j] >= fences[j].low) &
                      (design->x[i * width + j] <= fences[j].high);
        kept[i] = inside;
        outside += !inside;
    }
    return outside;
}

planted_status drop_outlying_inputs(OutlierLog *log, Design *design) {
    const int64_t width = design->width;
    Fence *fences = NEW(log->job->scratch, Fence, width);
    bool *kept = NEW(log->job->scratch, bool, design->rows);
    TRY(job_memory(log->job));
    bool any_outside = false;
    for (int64_t j = 0; j < width; j++) {
        fences[j] = fence_around(design->x + j, width, design->rows);
        any_outside |=
            design->terms[j].low < fences[j].low || design->terms[j].high > fences[j].high;
    }
    const int64_t outliers = any_outside ? keep_rows_inside(design, fences, kept) : 0;
    if (outliers == 0 || outliers > 1 + design->rows / ROWS_PER_INPUT_OUTLIER) return PLANTED_OK;
    for (int64_t i = 0; i < design->rows * width; i++)
        if (design->x[i] < fences[i % width].low || design->x[i] > fences[i % width].high)
            report_outlier(log, design, design->terms[i % width].column,
                           design->table_rows[i / width], "far from the column's other values");
    design_keep_rows(design, kept);
    return PLANTED_OK;
}

typedef struct {
    double index, size; /* the index comes first, because `ascending` sorts by it */
} Residual;

typedef struct {
    int64_t count;
    double ends[BINS_MAX], limits[BINS_MAX]; /* each bin's largest index, and residual allowed */
} Bins;

/* A bin's limit is never below that of all the rows together. */
static planted_status find_limits(const Dataset *dataset, const Curve *curve, const float *index,
                                  Bins *bins) {
    const int64_t n = dataset->rows, sampled = smaller(n, SAMPLE_MAX);
    Residual *residuals = NEW(dataset->job->scratch, Residual, sampled);
    double *sizes = NEW(dataset->job->scratch, double, sampled);
    TRY(job_memory(dataset->job));
    for (int64_t i = 0; i < sampled; i++) {
        const int64_t row = i * n / sampled;
        sizes[i] = fabs(dataset->y[row] - curve_at(curve, index[row]).value);
        residuals[i] = (Residual){index[row], sizes[i]};
    }
    const double overall = quickselect(sizes, sampled, sampled * 9 / 10);
    qsort(residuals, (size_t)sampled, sizeof *residuals, ascending);
    bins->count = larger(1, smaller(BINS_MAX, n / BIN_ROWS_MIN));
    for (int64_t bin = 0; bin < bins->count; bin++) {
        const int64_t first = bin * sampled / bins->count,
                      rows = (bin + 1) * sampled / bins->count - first;
        for (int64_t i = 0; i < rows; i++)
            sizes[i] = residuals[first + i].size;
        const double local = quickselect(sizes, rows, rows * 9 / 10 - 1);
        bins->ends[bin] = residuals[first + rows - 1].index;
        bins->limits[bin] = fmax(harmless_residual, outlying_multiple * fmax(overall, local));
    }
    return PLANTED_OK;
}

planted_status flag_outlying_responses(const Dataset *dataset, const Estimate *estimate,
                                       bool *outlying) {
    const Curve *curve = &estimate->candidate.smooth.curve;
    const float *indices = estimate->newton->index;
    Bins bins = {0};
    newton_project(estimate->newton, estimate->candidate.direction);
    TRY(find_limits(dataset, curve, indices, &bins));
    int64_t count = 0;
    for (int64_t i = 0; i < dataset->rows; i++) {
        const double index = indices[i];
        int64_t bin = 0;
        for (int64_t end = 0; end + 1 < bins.count; end++)
            bin += index > bins.ends[end];
        /* Beyond its range the spline is flat, so a large residual there says nothing. */
        const bool is_beyond =
            index < curve->low - range_rounding || index > curve->high + range_rounding;
        outlying[i] =
            !is_beyond && !(fabs(dataset->y[i] - curve_at(curve, index).value) <= bins.limits[bin]);
        count += outlying[i];
    }
    if (count > 1 + dataset->rows / ROWS_PER_RESPONSE_OUTLIER) ZERO(outlying, dataset->rows);
    return PLANTED_OK;
}
