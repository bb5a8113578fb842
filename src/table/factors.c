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

planted_status declare_factors(const Job *job, const char *list, planted_table *view) {
    bool *listed = NEW(job->scratch, bool, view->count);
    TRY(job_memory(job));
    TRY(table_find_listed(view, list, listed, job->scratch, job->error));
    for (int64_t j = 0; j < view->count; j++) {
        const Column given = view->columns[j];
        if (listed[j]) TRY(as_factor(job, view, &given, view->columns + j));
    }
    return PLANTED_OK;
}

planted_status recode_levels(const Job *job, const planted_table *table, const int32_t *places,
                             int32_t count, Column *column) {
    int32_t *codes = NEW(job->scratch, int32_t, table->rows);
    const char **levels = NEW(job->scratch, const char *, count);
    TRY(job_memory(job));
    for (int32_t level = 0; level < column->level_count; level++)
        if (places[level] >= 0) levels[places[level]] = column->levels[level];
    for (int64_t i = 0; i < table->rows; i++)
        codes[i] = column->codes[i] < 0 ? -1 : places[column->codes[i]];
    column->codes = codes;
    column->levels = levels;
    column->level_count = count;
    return PLANTED_OK;
}

typedef struct {
    const char *folded, *text;
    int64_t rows;
    int32_t level;
} Spelling;

/* The commonest spelling of each level comes first. */
static int by_level_then_use(const void *a, const void *b) {
    const Spelling *left = a, *right = b;
    const int order = strcmp(left->folded, right->folded);
    if (order != 0) return order;
    return left->rows != right->rows ? (left->rows < right->rows ? 1 : -1)
                                     : strcmp(left->text, right->text);
}

/* A column with more spellings is free text, and is not worth folding. */
enum { SPELLINGS_MAX = 4096 };

planted_status merge_spellings(const Job *job, const planted_table *table, Column *column) {
    const int32_t given = column->level_count;
    if (given > SPELLINGS_MAX || column->is_ordered) return PLANTED_OK;
    Spelling *all = NEW(job->scratch, Spelling, given);
    int32_t *places = NEW(job->scratch, int32_t, given), count = 0, repeated = 0;
    for (int32_t level = 0; all && level < given; level++)
        all[level] = (Spelling){text_folded(job->scratch, column->levels[level]),
                                column->levels[level], 0, level};
    TRY(job_memory(job));
    for (int64_t i = 0; i < table->rows; i++)
        if (column->codes[i] >= 0) all[column->codes[i]].rows++;
    qsort(all, (size_t)given, sizeof *all, by_level_then_use);
    for (int32_t k = 0; k < given; k++) {
        const bool is_new = k == 0 || !text_is(all[k].folded, all[k - 1].folded);
        if (!is_new && !repeated) repeated = k;
        places[all[k].level] = (count += is_new) - 1;
    }
    /* If one level would be left, the case is the meaning, as in the genotypes AA, Aa and aa. */
    if (count == given || count == 1) return PLANTED_OK;
    TRY(recode_levels(job, table, places, count, column));
    for (int32_t k = given - 1; k >= 0; k--)
        column->levels[places[all[k].level]] = all[k].text;
    column->is_ordered = true; /* so that the baseline does not depend on a stray capital */
    result_warn(job->result,
                "column '%s' spells a level in several ways, such as '%.30s' and '%.30s', which "
                "are taken as one; name it in " OPTION("factors") " to keep them apart",
                column->name, all[repeated - 1].text, all[repeated].text);
    return PLANTED_OK;
}
