#include "regression/outliers/outliers.h"

#include "regression/schemas.h"

#include <stdlib.h>

enum { FENCE_SAMPLE = 1000, WARNINGS_MAX = 5, NEIGHBOURHOODS = 8 };

/* Moves the k-th smallest value to its sorted place, with none larger before it (Hoare). */
static double select_at(double *values, int64_t count, int64_t k) {
    for (int64_t left = 0, right = count - 1; left < right;) {
        const double pivot = values[k];
        int64_t i = left, j = right;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (pivot < values[j])
                j--;
            if (i > j) break;
            double held = values[i];
            values[i++] = values[j];
            values[j--] = held;
        }
        if (j < k) left = i;
        if (k < i) right = j;
    }
    return values[k];
}

/* Two fences: a near one around all but the outermost half percent, for a lone slip, and a far one
 * around the middle nine tenths, for a code such as -9999 that recurs. */
Fence fence_around(const double *values, int64_t stride, int64_t count) {
    double sample[FENCE_SAMPLE];
    const int64_t n = smaller(count, FENCE_SAMPLE),
                  tails[] = {larger(1, n / 200), larger(2, n / 20)};
    const double reaches[] = {n < 30 ? 10 : 2.5, 20};
    for (int64_t i = 0; i < n; i++)
        sample[i] = values[i * count / n * stride];
    Fence fence = {-INFINITY, INFINITY, select_at(sample, n, n / 2)};
    for (int i = 0; i < 2; i++) {
        double low = select_at(sample, n / 2 + 1, tails[i]),
               high = select_at(sample + n / 2, n - n / 2, n - n / 2 - 1 - tails[i]);
        if (high <= low) continue; /* a column of rare events has no bulk to judge by */
        fence.low = fmax(fence.low, low - reaches[i] * (high - low));
        fence.high = fmin(fence.high, high + reaches[i] * (high - low));
    }
    return fence;
}

void report_stray(const Job *job, const Design *design, const Column *column, int64_t table_row,
                  const char *why) {
    int64_t earlier = 0;
    texts_in(job->result, &index_keys.stray_cells, &earlier);
    const char *cell = arena_print(job->scratch, "%s of column '%s' holds %.6g",
                                   table_row_name(design->table, table_row).text, column->name,
                                   column_cell(column, table_row));
    if (!cell) return;
    result_append(job->result, &index_keys.stray_cells, "%s", cell);
    if (earlier < WARNINGS_MAX)
        result_warn(job->result,
                    "%s, %s; the row is left out (" OPTION("screen false") " keeps it)", cell, why);
    if (earlier == WARNINGS_MAX)
        result_warn(
            job->result,
            "more rows are left out in the same way; \"stray_cells\" in the JSON report lists all");
}

planted_status drop_stray_inputs(const Job *job, Design *design) {
    const int64_t width = design->width;
    Fence *fences = NEW(job->scratch, Fence, width);
    bool *kept = NEW(job->scratch, bool, design->rows);
    TRY(job_memory(job));
    bool any_outside = false;
    for (int64_t j = 0; j < width; j++) {
        fences[j] = fence_around(design->x + j, width, design->rows);
        any_outside |=
            design->terms[j].low < fences[j].low || design->terms[j].high > fences[j].high;
    }
    if (!any_outside) return PLANTED_OK;
    int64_t strays = 0;
    for (int64_t i = 0; i < design->rows; i++) {
        bool inside = true;
        for (int64_t j = 0; j < width; j++)
            inside &= (design->x[i * width + j] >= fences[j].low) &
                      (design->x[i * width + j] <= fences[j].high);
        kept[i] = inside;
        strays += !inside;
    }
    /* So many are no accident: the columns have long tails. */
    if (strays == 0 || strays > 1 + design->rows / 12) return PLANTED_OK;
    for (int64_t i = 0; i < design->rows * width; i++)
        if (design->x[i] < fences[i % width].low || design->x[i] > fences[i % width].high)
            report_stray(job, design, design->terms[i % width].column,
                         design->table_rows[i / width], "far from the column's other values");
    design_keep_rows(design, kept);
    return PLANTED_OK;
}

/* A miss counts as stray at this many times the size that a tenth of its neighbours' residuals
 * pass, which is 8 standard deviations of Gaussian noise. */
static const double stray_miss = 5;

planted_status flag_stray_responses(const Dataset *dataset, const Estimate *estimate, bool *kept,
                                    int64_t *count) {
    Arena *arena = dataset->job->scratch;
    const int64_t n = dataset->rows, sampled = smaller(n, 2 * FENCE_SAMPLE),
                  groups = larger(1, smaller(NEIGHBOURHOODS, n / 40));
    const Curve *curve = &estimate->candidate.smooth.curve;
    double(*pairs)[2] = arena_take(arena, sampled, sizeof *pairs),
    *residuals = NEW(arena, double, sampled), ends[NEIGHBOURHOODS], limits[NEIGHBOURHOODS];
    TRY(job_memory(dataset->job));
    newton_project(estimate->newton, estimate->candidate.direction);
    const float *indices = estimate->newton->index;
    for (int64_t i = 0; i < sampled; i++) {
        pairs[i][0] = indices[i * n / sampled];
        pairs[i][1] = fabs(dataset->y[i * n / sampled] - curve_at(curve, pairs[i][0]).value);
    }
    qsort(pairs, (size_t)sampled, sizeof *pairs, ascending);
    for (int64_t i = 0; i < sampled; i++)
        residuals[i] = pairs[i][1];
    const double overall = select_at(residuals, sampled, sampled * 9 / 10);
    for (int64_t g = 0; g < groups; g++) {
        const int64_t first = g * sampled / groups, size = (g + 1) * sampled / groups - first;
        for (int64_t i = 0; i < size; i++)
            residuals[i] = pairs[first + i][1];
        ends[g] = pairs[first + size - 1][0];
        /* The response has unit variance, and a miss much smaller than that does no harm. */
        limits[g] =
            fmax(0.5, stray_miss * fmax(overall, select_at(residuals, size, size * 9 / 10 - 1)));
    }
    *count = 0;
    for (int64_t i = 0; i < n; i++) {
        const double index = indices[i];
        int64_t g = 0;
        for (int64_t end = 0; end + 1 < groups; end++)
            g += index > ends[end];
        kept[i] = fabs(dataset->y[i] - curve_at(curve, index).value) <= limits[g] ||
                  index < curve->low - 1e-3 || index > curve->high + 1e-3;
        *count += !kept[i];
    }
    if (*count > 1 + n / 50) *count = 0; /* heavy-tailed noise, not slips */
    return PLANTED_OK;
}
