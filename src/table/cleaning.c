#include "table/cleaning.h"

#include "base/missing_codes.h"
#include "base/text.h"
#include "table/factors.h"

static Column of_numbers(const char *name, const double *cells, int64_t rows) {
    return (Column){name, planted_matrix_f64(cells, rows, 1), .doubles = cells};
}

static planted_status blank_number(const Job *job, const planted_table *table, double code,
                                   Column *column) {
    if (!column->doubles && fabs(code) < 1e38) code = (float)code;
    int64_t first = 0;
    while (first < table->rows && column_cell(column, first) != code)
        first++;
    if (first == table->rows) return PLANTED_OK;
    if (table->whole)
        return BAD_DATA(job->error,
                        "column '%s' holds %g for a missing value, and a streamed table must have "
                        "NaN there",
                        column->name, code);
    double *cells = NEW(job->scratch, double, table->rows);
    TRY(job_memory(job));
    for (int64_t i = 0; i < table->rows; i++)
        cells[i] = column_cell(column, i) == code ? NAN : column_cell(column, i);
    *column = of_numbers(column->name, cells, table->rows);
    return PLANTED_OK;
}

/* Makes numbers of a text column that holds nothing else but detection limits. */
static planted_status read_as_numbers(const Job *job, const planted_table *table, Column *column) {
    int64_t limits = 0, first = 0, numbers = 0;
    for (int32_t level = 0; level < column->level_count; level++) {
        bool is_limit = false;
        if (isnan(level_number(column->levels[level], &is_limit))) return PLANTED_OK;
        numbers += !is_limit;
    }
    /* Levels such as <50 and >=50, or 1, 2 and >2, are classes. */
    if (numbers < 3 && numbers < column->level_count) return PLANTED_OK;
    double *cells = NEW(job->scratch, double, table->rows),
           *values = NEW(job->scratch, double, column->level_count);
    bool *are_limits = NEW(job->scratch, bool, column->level_count);
    TRY(job_memory(job));
    for (int32_t level = 0; level < column->level_count; level++)
        values[level] = level_number(column->levels[level], &are_limits[level]);
    for (int64_t i = 0; i < table->rows; i++) {
        const int32_t level = column->codes[i];
        cells[i] = level < 0 ? NAN : values[level];
        if (level >= 0 && are_limits[level] && limits++ == 0) first = i;
    }
    if (limits)
        result_warn(job->result,
                    "column '%s' holds a detection limit in %" PRId64 " of %" PRId64
                    " rows, such as '%.20s' in %s. A value below a limit is taken as half of it, "
                    "and one above as the limit; the errors do not allow for that",
                    column->name, limits, table->rows, column->levels[column->codes[first]],
                    table_row_name(table, first).text);
    *column = of_numbers(column->name, cells, table->rows);
    return PLANTED_OK;
}

static bool has_limit(const Column *column) {
    bool is_limit = false;
    for (int32_t level = 0; level < column->level_count && !is_limit; level++)
        level_number(column->levels[level], &is_limit);
    return is_limit;
}

static planted_status blank_mark(const Job *job, const planted_table *table, const char *mark,
                                 Column *column) {
    const double code = level_number(mark, NULL);
    if (!column->codes) return isnan(code) ? PLANTED_OK : blank_number(job, table, code, column);
    int32_t *places = NEW(job->scratch, int32_t, column->level_count), kept = 0;
    TRY(job_memory(job));
    for (int32_t level = 0; level < column->level_count; level++) {
        const char *text = column->levels[level];
        places[level] = text_is(text, mark) || level_number(text, NULL) == code ? -1 : kept++;
    }
    if (kept == column->level_count) return PLANTED_OK;
    TRY(recode_levels(job, table, places, kept, column));
    return has_limit(column) ? PLANTED_OK : read_as_numbers(job, table, column);
}

planted_status table_view(const Job *job, const planted_table *table, const char *marks,
                          planted_table **view) {
    int count = 0;
    char **list = marks ? text_split(job->scratch, marks, &count) : NULL;
    Column *columns = CLONE(job->scratch, Column, table->columns, table->count);
    *view = CLONE(job->scratch, planted_table, table, 1);
    TRY(job_memory(job));
    (*view)->columns = columns;
    for (int i = 0; list && i < count; i++)
        for (int64_t j = 0; j < table->count; j++)
            TRY(blank_mark(job, table, list[i], &columns[j]));
    return PLANTED_OK;
}

/* Surveys have up to three codes, for "refused", "not known" and "not asked". */
enum { CODES_MAX = 3 };

static planted_status blank_codes(const Job *job, const planted_table *table, Column *column) {
    for (int turn = 0; turn < CODES_MAX; turn++) {
        const MissingCode code = find_missing_code(&column->numbers);
        if (code.count == 0) break;
        if (!is_usual_code(code.value)) {
            result_warn(job->result,
                        "column '%s' holds %g in %" PRId64
                        " rows, and nothing else below 0; if that "
                        "means a missing value, give " OPTION("missing %g"),
                        column->name, code.value, code.count, code.value);
            break;
        }
        result_warn(job->result,
                    "column '%s' holds %.9g in %" PRId64
                    " of its rows, which is taken as a missing "
                    "value; " OPTION("screen false") " keeps it as a number",
                    column->name, code.value, code.count);
        TRY(blank_number(job, table, code.value, column));
    }
    return PLANTED_OK;
}

/* Each column's lowest and highest cell, or 0. Only a column with an odd one needs a closer look.
 */
static void find_ends(const planted_table *table, double *lows, double *highs, double *row) {
    const Column *columns = table->columns;
    for (int64_t left = 0, right = 1; left < table->count; left = right++) {
        while (right < table->count && column_adjoins(&columns[right - 1], &columns[right]))
            right++;
        for (int64_t i = 0; !columns[left].codes && i < table->rows; i++) {
            columns_read(&columns[left], right - left, i, row + left);
#pragma omp simd
            for (int64_t j = left; j < right; j++) {
                lows[j] = row[j] < lows[j] ? row[j] : lows[j];
                highs[j] = row[j] > highs[j] ? row[j] : highs[j];
            }
        }
    }
}

planted_status clean_columns(const Job *job, planted_table *view, const bool *needed,
                             bool seeks_codes) {
    double *lows = NEW(job->scratch, double, view->count),
           *highs = NEW(job->scratch, double, view->count),
           *row = NEW(job->scratch, double, view->count);
    TRY(job_memory(job));
    for (Column *column = view->columns; column < view->columns + view->count; column++) {
        if (!needed[column - view->columns] || !column->codes || column->is_declared) continue;
        if (has_limit(column)) TRY(read_as_numbers(job, view, column));
        if (column->codes) TRY(merge_spellings(job, view, column));
    }
    if (seeks_codes) find_ends(view, lows, highs, row);
    for (int64_t j = 0; j < view->count; j++) {
        const bool is_odd = (lows[j] < 0 && lows[j] == floor(lows[j])) || is_usual_code(lows[j]) ||
                            is_usual_code(highs[j]);
        if (needed[j] && is_odd) TRY(blank_codes(job, view, &view->columns[j]));
    }
    return PLANTED_OK;
}
