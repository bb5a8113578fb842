#include "regression/outliers/outliers.h"

#include "regression/schemas.h"

enum { WARNINGS_MAX = 5 };

/* The response has unit variance, and a residual under half of that cannot harm the fit. */
static const double harmless_residual = 0.5;

/* Some row is the extreme of each column. So a lone row is set apart by an input only if that lies
 * this share of the others' range beyond them, as a level of its own does. */
static const double lone_gap = 0.5;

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

typedef struct {
    double low, high;
} Range;

/* Whether the values of the rows that are not inside all lie beyond the others', on one side. */
static bool sets_apart(const double *values, int64_t stride, int64_t rows, const bool *inside,
                       double lone_share) {
    Range ranges[] = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
    int64_t outside = 0;
    for (int64_t i = 0; i < rows; i++) {
        Range *range = ranges + inside[i];
        range->low = fmin(range->low, values[i * stride]);
        range->high = fmax(range->high, values[i * stride]);
        outside += !inside[i];
    }
    const double gap = outside > 1 ? 0 : lone_share * (ranges[1].high - ranges[1].low);
    return ranges[0].low > ranges[1].high + gap || ranges[0].high < ranges[1].low - gap;
}

static void mark_inside(const double *values, int64_t stride, int64_t rows, Fence fence,
                        bool *inside) {
    for (int64_t i = 0; i < rows; i++)
        inside[i] = !is_outside(fence, values[i * stride]);
}

planted_status drop_outlying_inputs(OutlierLog *log, Design *design) {
    const int64_t n = design->rows, width = design->width;
    double *scratch = NEW(log->job->scratch, double, n);
    bool *kept = NEW(log->job->scratch, bool, 2 * n), *inside = kept + n;
    TRY(job_memory(log->job));
    memset(kept, true, (size_t)n);
    for (int64_t j = 0; j < width; j++) {
        const Term *term = design->terms + j;
        Fence fence = fence_around(design->x + j, width, n);
        if (!is_outside(fence, term->low) && !is_outside(fence, term->high)) continue;
        if (isolate(design->x + j, width, n, scratch, &fence) == 0) continue;
        mark_inside(design->x + j, width, n, fence, inside);
        if (sets_apart(design->y, 1, n, inside, 0)) continue;
        for (int64_t i = 0; i < n; i++) {
            kept[i] &= inside[i];
            if (!inside[i])
                report_outlier(log, design, term->column, design->table_rows[i],
                               "far from the column's other values");
        }
    }
    return design_keep_rows(log->job, design, kept);
}

static planted_status fence_values(const Job *job, const Design *design, const double *values,
                                   double least, bool *inside, Fence *fence) {
    const int64_t n = design->rows;
    double *scratch = NEW(job->scratch, double, n);
    TRY(job_memory(job));
    *fence = fence_around(values, 1, n);
    bool are_errors = isolate(values, 1, n, scratch, fence) > 0;
    fence->low = fmin(fence->low, fence->median - least);
    fence->high = fmax(fence->high, fence->median + least);
    mark_inside(values, 1, n, *fence, inside);
    for (int64_t j = 0; are_errors && j < design->width; j++)
        are_errors = !sets_apart(design->x + j, design->width, n, inside, lone_gap);
    if (!are_errors) memset(inside, true, (size_t)n);
    return PLANTED_OK;
}

planted_status fence_responses(const Job *job, const Design *design, bool *inside, Fence *fence) {
    return fence_values(job, design, design->y, 0, inside, fence);
}

planted_status fence_residuals(const Job *job, const Design *design, const double *residuals,
                               bool *inside) {
    Fence fence;
    return fence_values(job, design, residuals, harmless_residual, inside, &fence);
}
