#include "table/rows.h"

#include "table/schemas.h"
#include "table/sparse_columns.h"

/* Eight rows leave six in each fold of a cross-validation, which is three for each parameter of a
 * line. */
enum { ROWS_MIN = 8 };

/* The columns that a message lists. */
enum { LISTED_MAX = 8 };

/* Zero times a NaN or an infinity is NaN, so one sum checks a block without a branch. */
static bool are_finite(const Column *run, int64_t count, int64_t first, int64_t end, double *row) {
    double zero = 0;
    for (int64_t i = first; i < end; i++) {
        columns_read(run, count, i, row);
#pragma omp simd reduction(+ : zero)
        for (int64_t j = 0; j < count; j++)
            zero += 0 * row[j];
    }
    return zero == 0;
}

static planted_status mark_cells(const Job *job, const planted_table *table, const Column *column,
                                 int64_t first, int64_t end, int32_t *gaps, double *count) {
    for (int64_t i = first; i < end; i++) {
        const double cell = column_cell(column, i);
        if (isinf(cell))
            return BAD_DATA(job->error, "column '%s' is infinite in %s", column->name,
                            table_row_name(table, i).text);
        gaps[i] += isnan(cell) != 0;
        *count += isnan(cell) != 0;
    }
    return PLANTED_OK;
}

/* Counts the missing cells of each needed column, and of each row. */
static planted_status mark_missing(const Job *job, const planted_table *table, const Use *uses,
                                   const Column *target, int32_t *gaps, double *counts) {
    const Column *columns = table->columns;
    double *row = NEW(job->scratch, double, table->count);
    TRY(job_memory(job));
    for (int64_t first = 0; first < table->rows; first += BLOCK_ROWS)
        for (int64_t left = 0, right = 1; left < table->count; left = right++) {
            const int64_t end = smaller(table->rows, first + BLOCK_ROWS);
            while (right < table->count && column_adjoins(&columns[right - 1], &columns[right]))
                right++;
            if (are_finite(&columns[left], right - left, first, end, row)) continue;
            for (int64_t j = left; j < right; j++)
                if (uses[j] != UNUSED || &columns[j] == target)
                    TRY(mark_cells(job, table, &columns[j], first, end, gaps, &counts[j]));
        }
    return PLANTED_OK;
}

/* As in R, a row with a weight of 0 takes no part. If all others are 1 there are no weights, unless
 * the target may be a share, which needs them. */
static planted_status drop_weightless(const Job *job, Design *design) {
    int64_t kept = 0;
    bool are_needed = false;
    for (int64_t i = 0; i < design->rows; i++) {
        const double weight = column_cell(design->weights, design->table_rows[i]);
        if (weight < 0)
            return BAD_DATA(job->error, "a weight cannot be negative, but %s of '%s' holds %g",
                            table_row_name(design->table, design->table_rows[i]).text,
                            design->weights->name, weight);
        if (weight == 0) continue;
        const double y = column_cell(design->target, design->table_rows[i]);
        are_needed |= weight != 1 || y != floor(y);
        design->table_rows[kept++] = design->table_rows[i];
    }
    if (kept < design->rows)
        result_warn(job->result, "%" PRId64 " rows have a weight of 0, and take no part",
                    design->rows - kept);
    design->rows = kept;
    if (!are_needed) design->weights = NULL;
    return PLANTED_OK;
}

planted_status choose_rows(const Job *job, const planted_table *table, Use *uses, Design *design) {
    int32_t *gaps = NEW(job->scratch, int32_t, table->rows);
    double *counts = NEW(job->scratch, double, table->count + 1);
    design->table_rows = NEW(job->scratch, int64_t, table->rows);
    TRY(job_memory(job));
    int64_t listed = 0;
    const char *tally = "";
    result_list(job->result, &design_keys.missing_columns);
    TRY(mark_missing(job, table, uses, design->target, gaps, counts));
    TRY(set_aside_sparse_columns(job, design, uses, gaps, counts));
    for (const Column *column = table->columns; column < table->columns + table->count; column++) {
        counts[listed] = counts[column - table->columns];
        if (counts[listed] == 0) continue;
        result_append(job->result, &design_keys.missing_columns, "%s", column->name);
        if (listed < LISTED_MAX)
            tally = arena_print(job->scratch, "%s%s%s %.0f", tally, listed ? ", " : "",
                                column->name, counts[listed]);
        TRY(job_memory(job));
        listed++;
    }
    for (int64_t i = 0; i < table->rows; i++)
        if (gaps[i] == 0) design->table_rows[design->rows++] = i;
    result_vector(job->result, &design_keys.missing_counts, counts, listed);
    const int64_t incomplete = table->rows - design->rows;
    if (design->weights) TRY(drop_weightless(job, design));
    result_number(job->result, &design_keys.rows, (double)design->rows);
    result_number(job->result, &design_keys.rows_dropped, (double)incomplete);
    if (design->rows < ROWS_MIN)
        return BAD_DATA(
            job->error, "a fit needs at least %d complete rows, and there are %" PRId64 "%s%s",
            ROWS_MIN, design->rows, listed ? "; missing values by column: " : "", tally);
    if (listed)
        result_warn(job->result,
                    "%" PRId64 " of %" PRId64 " rows are dropped for missing values (%s%s)",
                    incomplete, table->rows, tally, listed > LISTED_MAX ? ", ..." : "");
    return PLANTED_OK;
}
