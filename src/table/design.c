#include "table/design.h"

#include "table/cleaning.h"
#include "table/columns.h"
#include "table/factors.h"
#include "table/rows.h"
#include "table/schemas.h"

#include <stdlib.h>

enum { WIDTH_MAX = 1 << 18 };

static int by_level_name(const void *a, const void *b) {
    const Term *left = a, *right = b;
    return strcmp(left->column->levels[left->level], right->column->levels[right->level]);
}

/* Writes a term for each level that the kept rows hold, in the factor's own order or else
 * alphabetically. */
static int64_t list_levels(const Job *job, const Design *design, const Column *column,
                           Term *terms) {
    bool *present = NEW(job->scratch, bool, column->level_count);
    int64_t count = 0;
    for (int64_t i = 0; present && i < design->rows; i++)
        present[column->codes[design->table_rows[i]]] = true;
    for (int32_t level = 0; present && level < column->level_count; level++)
        if (present[level])
            terms[count++] =
                (Term){arena_print(job->scratch, "%s=%s", column->name, column->levels[level]),
                       column, .level = level};
    if (!column->is_ordered) qsort(terms, (size_t)count, sizeof *terms, by_level_name);
    return count;
}

static bool varies_in(const Design *design, const Column *column) {
    for (int64_t i = 1; i < design->rows; i++)
        if (column_cell(column, design->table_rows[i]) !=
            column_cell(column, design->table_rows[0]))
            return true;
    return false;
}

/* As in R, a factor's first level is the baseline, and has no term. */
static planted_status add_terms(const Job *job, const Column *column, Design *design) {
    Term *next = design->terms + design->width;
    if (!varies_in(design, column)) {
        design_set_aside(job, column->name, "it is constant in the complete rows");
    } else if (column->codes) {
        int64_t levels = list_levels(job, design, column, next);
        TRY(job_memory(job));
        memmove(next, next + 1, (size_t)(levels - 1) * sizeof *next);
        design->width += levels - 1;
    } else {
        design->terms[design->width++] = (Term){column->name, column, .level = -1};
    }
    return PLANTED_OK;
}

static planted_status choose_terms(const Job *job, const planted_table *table, const Use *uses,
                                   Design *design) {
    int64_t most = 1;
    for (int64_t j = 0; j < table->count; j++)
        most += uses[j] == UNUSED || uses[j] == AUXILIARY ? 0 : 1 + table->columns[j].level_count;
    design->terms = NEW(job->scratch, Term, most);
    TRY(job_memory(job));
    for (int64_t j = 0; j < table->count; j++)
        if (uses[j] == LINEAR) TRY(add_terms(job, table->columns + j, design));
    design->linear_width = design->width;
    for (int64_t j = 0; j < table->count; j++)
        if (uses[j] == USED || uses[j] == CHOSEN) TRY(add_terms(job, table->columns + j, design));
    return design_check_width(job, design);
}

planted_status design_check_width(const Job *job, const Design *design) {
    if (design->width > WIDTH_MAX)
        return BAD_DATA(job->error, "the fit would have %" PRId64 " columns, past the limit of %d",
                        design->width, WIDTH_MAX);
    if (design->width > design->linear_width) return PLANTED_OK;
    return BAD_DATA(job->error, "no usable column is left to explain '%s'%s", design->target->name,
                    design->width ? " through an index; for a linear model, use " OPTION(
                                        "link linear") " in place of " OPTION("linear")
                                  : "");
}

bool term_is_binary(const Design *design, const Term *term) {
    for (int64_t i = 0; term->level < 0 && i < design->rows; i++) {
        const double cell = column_cell(term->column, design->table_rows[i]);
        if (cell != term->low && cell != term->high) return false;
    }
    return true;
}

static planted_status check_target(const Job *job, Design *design) {
    const Column *target = design->target;
    design->success_level = -1;
    if (!varies_in(design, target))
        return BAD_DATA(job->error, "the target '%s' is constant", target->name);
    if (!target->codes) return PLANTED_OK;
    Term *levels = NEW(job->scratch, Term, target->level_count);
    int64_t count = levels ? list_levels(job, design, target, levels) : 0;
    TRY(job_memory(job));
    if (count != 2)
        return BAD_DATA(job->error,
                        "the target '%s' is text with %" PRId64
                        " values; it must hold numbers, or two values such as no and yes",
                        target->name, count);
    design->success_level = levels[1].level;
    return PLANTED_OK;
}

planted_status design_build(const Job *job, const planted_table *table,
                            const DesignRequest *request, Design *design) {
    if (!table) return BAD_CALL(job->error, "the table is NULL");
    planted_table *view = NULL;
    TRY(table_view(job, table, request->missing, &view));
    TRY(declare_factors(job, request->factors, view));
    *design = (Design){.table = table = view};
    TRY(table_find(table, request->target, &design->target, job->error));
    Column *groups = NEW(job->scratch, Column, 1);
    Use *uses = NEW(job->scratch, Use, table->count);
    result_text(job->result, &design_keys.target, design->target->name);
    result_list(job->result, &design_keys.set_aside);
    result_list(job->result, &design_keys.set_aside_reasons);
    TRY(job_memory(job));
    TRY(choose_columns(job, request, view, design, uses));
    TRY(choose_rows(job, table, uses, design));
    TRY(check_target(job, design));
    TRY(refuse_duplicate_names(job, table, uses));
    TRY(choose_terms(job, table, uses, design));
    if (design->groups) {
        TRY(as_factor(job, table, design->groups, groups));
        design->groups = groups;
    }
    design->x = NEW(job->scratch, double, design->rows * design->width);
    design->y = NEW(job->scratch, double, design->rows);
    TRY(job_memory(job));
    return design_fill(job, design);
}
