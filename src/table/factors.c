#include "table/factors.h"

#include "base/text.h"

#include <stdlib.h>

planted_status as_factor(const Job *job, const planted_table *table, const Column *column,
                         Column *factor) {
    *factor = *column;
    factor->is_declared = true;
    if (column->codes) return PLANTED_OK;
    double *values = NEW(job->scratch, double, table->rows);
    int32_t *codes = NEW(job->scratch, int32_t, table->rows), filled = 0, count = 0;
    TRY(job_memory(job));
    for (int64_t i = 0; i < table->rows; i++)
        if (!isnan(column_cell(column, i))) values[filled++] = column_cell(column, i);
    qsort(values, (size_t)filled, sizeof *values, ascending);
    for (int32_t i = 0; i < filled; i++)
        if (count == 0 || values[i] != values[count - 1]) values[count++] = values[i];
    const char **levels = NEW(job->scratch, const char *, count);
    NumberText *texts = NEW(job->scratch, NumberText, count);
    TRY(job_memory(job));
    for (int32_t k = 0; k < count; k++) {
        texts[k] = number_text(values[k]);
        levels[k] = texts[k].text;
    }
    for (int64_t i = 0; i < table->rows; i++) {
        const double cell = column_cell(column, i),
                     *found = isnan(cell)
                                  ? NULL
                                  : bsearch(&cell, values, (size_t)count, sizeof cell, ascending);
        codes[i] = found ? (int32_t)(found - values) : -1;
    }
    *factor = (Column){column->name,         .codes = codes,      .levels = levels,
                       .level_count = count, .is_declared = true, .is_ordered = true};
    return PLANTED_OK;
}

planted_status declare_factors(const Job *job, const char *list, const planted_table **table) {
    const planted_table *given = *table;
    if (!list) return PLANTED_OK;
    planted_table *view = CLONE(job->scratch, planted_table, given, 1);
    Column *columns = CLONE(job->scratch, Column, given->columns, given->count);
    bool *listed = NEW(job->scratch, bool, given->count);
    TRY(job_memory(job));
    TRY(table_find_listed(given, list, listed, job->scratch, job->error));
    for (int64_t j = 0; j < given->count; j++)
        if (listed[j]) TRY(as_factor(job, given, given->columns + j, columns + j));
    view->columns = columns;
    *table = view;
    return PLANTED_OK;
}
