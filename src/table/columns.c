#include "table/columns.h"

#include "base/text.h"
#include "table/cleaning.h"
#include "table/schemas.h"

#include <stdlib.h>
#include <time.h>

/* Conventions for text. Each level of a factor costs a coefficient, so a column with more levels,
 * or fewer rows for each, is used only if the user names it. One whose cells nearly all differ is
 * never used. */
enum { LEVELS_MAX = 64, ROWS_PER_LEVEL_MIN = 4, FREE_TEXT_PERCENT = 90 };

/* Text in which most cells are numbers is a numeric column with errors in it, not a factor. */
static const double factor_word_share = 0.5;

void design_set_aside(const Job *job, const char *name, const char *reason) {
    result_append(job->result, &design_keys.set_aside, "%s", name);
    result_append(job->result, &design_keys.set_aside_reasons, "%s", reason);
    result_warn(job->result, "column '%s' is set aside: %s", name, reason);
}

static planted_status mark_listed(const Job *job, const planted_table *table, const char *list,
                                  Use use, Use *uses) {
    bool *listed = NEW(job->scratch, bool, table->count);
    TRY(job_memory(job));
    TRY(table_find_listed(table, list, listed, job->scratch, job->error));
    for (int64_t j = 0; j < table->count; j++)
        if (listed[j]) uses[j] = use;
    return PLANTED_OK;
}

/* An auxiliary column may serve twice, and stays an input if the user named it as one. */
static planted_status find_auxiliary(const Job *job, const Design *design, const char *name,
                                     bool is_numeric, Use *uses, const Column **column) {
    if (!name) return PLANTED_OK;
    TRY(table_find(design->table, name, column, job->error));
    if (*column == design->target)
        return BAD_CALL(job->error, "'%s' is the target, so it can have no other role", name);
    if (is_numeric) TRY(column_refuse_words(design->table, *column, INFINITY, job->error));
    if (is_numeric && (*column)->level_count)
        return BAD_DATA(job->error, "column '%s' should hold numbers, but is a factor", name);
    Use *use = uses + (*column - design->table->columns);
    if (*use < CHOSEN) *use = AUXILIARY;
    return PLANTED_OK;
}

static planted_status assign_uses(const Job *job, const DesignRequest *request, Design *design,
                                  Use *uses) {
    const planted_table *table = design->table;
    for (int64_t j = 0; j < table->count; j++)
        uses[j] = request->columns ? UNUSED : USED;
    TRY(mark_listed(job, table, request->columns, CHOSEN, uses));
    TRY(mark_listed(job, table, request->ignore, UNUSED, uses));
    TRY(mark_listed(job, table, request->linear, LINEAR, uses));
    if (uses[design->target - table->columns] == LINEAR)
        return BAD_CALL(job->error, "'%s' is the target, so it can have no other role",
                        design->target->name);
    uses[design->target - table->columns] = UNUSED;
    TRY(find_auxiliary(job, design, request->weights, true, uses, &design->weights));
    TRY(find_auxiliary(job, design, request->offset, true, uses, &design->offset));
    return find_auxiliary(job, design, request->groups, false, uses, &design->groups);
}

/* As in "id", "patient_id" or "PatientID"; or the row labels that R and pandas write. */
static bool has_identifier_name(const char *name) {
    size_t length = strlen(name);
    bool ends_in_id = length > 2 && text_ends_with(name, "id") &&
                      (strchr(" _.-", name[length - 3]) || name[length - 2] == 'I');
    return ends_in_id || text_alike(name, "id") || text_alike(name, "") ||
           text_alike(name, "Unnamed:0");
}

/* Whole numbers that count the rows, or that are all different under a name such as "id". */
static bool is_numeric_identifier(const Column *column, int64_t rows, double *scratch) {
    const bool named = has_identifier_name(column->name);
    bool from_zero = true, from_one = true;
    int64_t filled = 0;
    for (int64_t i = 0; i < rows; i++) {
        const double cell = column_cell(column, i);
        if (isnan(cell)) continue;
        scratch[filled++] = cell;
        from_zero &= cell == (double)i;
        from_one &= cell == (double)i + 1;
        if (cell != floor(cell) || !(named || from_zero || from_one)) return false;
    }
    qsort(scratch, (size_t)filled, sizeof *scratch, ascending);
    for (int64_t i = 1; i < filled; i++)
        if (scratch[i] == scratch[i - 1]) return false;
    return true;
}

static bool starts_with_date(const char *text) {
    static const char *const layouts[] = {"%Y-%m-%d",  "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y",
                                          "%d.%m.%Y",  "%d-%m-%Y", "%d-%b-%Y", "%d %b %Y",
                                          "%b %d, %Y", "%H:%M"};
    struct tm parts = {0};
    for (int i = 0; i < COUNT_OF(layouts); i++)
        if (strptime(text, layouts[i], &parts)) return true;
    return false;
}

static bool holds_dates(const Column *column) {
    int32_t dates = 0, seen = 0;
    for (; seen < column->level_count && seen < LEVELS_MAX; seen++)
        dates += starts_with_date(column->levels[seen]);
    return dates > seen * FREE_TEXT_PERCENT / 100;
}

static bool is_only_input(const Use *uses, int64_t count) {
    int64_t inputs = 0;
    for (int64_t j = 0; j < count; j++)
        inputs += uses[j] == USED || uses[j] == CHOSEN;
    return inputs == 1;
}

/* NULL for a usable column. This is judged on all the rows, so that none is dropped for a value
 * that is missing from a useless column. A `trusted` column is spared the checks that may be wrong.
 */
static const char *reason_to_set_aside(const Column *column, int64_t rows, bool trusted,
                                       double *scratch) {
    int64_t filled = 0, at = 0;
    while (at < rows && isnan(column_cell(column, at)))
        at++;
    if (at == rows) return "it is empty";
    bool varies = false;
    for (double first = column_cell(column, at); at < rows && (column->codes || !varies); at++) {
        double cell = column_cell(column, at);
        filled += !isnan(cell);
        varies |= cell < first || cell > first;
    }
    if (!varies) return "it is constant";
    if (!column->codes)
        return !trusted && is_numeric_identifier(column, rows, scratch) ? "it is an identifier"
                                                                        : NULL;
    const bool all_differ = column->level_count > filled * FREE_TEXT_PERCENT / 100,
               few_levels = column->level_count <=
                            larger(2, smaller(LEVELS_MAX, filled / ROWS_PER_LEVEL_MIN));
    if ((all_differ || !(trusted || few_levels)) && holds_dates(column))
        return "it holds dates or times; to use them, give them as numbers, such as days since the "
               "first";
    if (all_differ) return "it is an identifier, or free text";
    return trusted || few_levels ? NULL
                                 : "it is text with too many different values for a factor; name "
                                   "it in " OPTION("columns") " to use it";
}

planted_status choose_columns(const Job *job, const DesignRequest *request, planted_table *view,
                              Design *design, Use *uses) {
    const planted_table *table = view;
    double *scratch = NEW(job->scratch, double, table->rows);
    bool *needed = NEW(job->scratch, bool, table->count);
    design->places = NEW(job->scratch, int64_t, table->count);
    TRY(job_memory(job));
    TRY(assign_uses(job, request, design, uses));
    for (int64_t j = 0; j < table->count; j++)
        needed[j] = uses[j] == CHOSEN || uses[j] == LINEAR ||
                    table->columns + j == design->target ||
                    (uses[j] == USED && !has_identifier_name(table->columns[j].name));
    TRY(clean_columns(job, view, needed, request->seeks_codes));
    const bool alone = is_only_input(uses, table->count);
    for (int64_t j = 0; j < table->count; j++) {
        const Column *column = table->columns + j;
        const bool is_named = uses[j] == CHOSEN || uses[j] == LINEAR, is_needed = needed[j];
        const bool is_cell = is_needed && (uses[j] == USED || uses[j] == CHOSEN) && !column->codes;
        design->places[j] = is_cell ? design->place_count++ : -1;
        if (is_needed && !column->is_declared)
            TRY(column_refuse_words(table, column, factor_word_share, job->error));
        if (!is_named && uses[j] != USED) continue;
        const char *reason = reason_to_set_aside(column, table->rows,
                                                 is_named || alone || column->is_declared, scratch);
        if (!reason) continue;
        design_set_aside(job, column->name, reason);
        const bool is_auxiliary =
            column == design->weights || column == design->offset || column == design->groups;
        uses[j] = is_auxiliary ? AUXILIARY : UNUSED;
    }
    return PLANTED_OK;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

planted_status refuse_duplicate_names(const Job *job, const planted_table *table, const Use *uses) {
    const char **names = NEW(job->scratch, const char *, table->count);
    TRY(job_memory(job));
    for (int64_t j = 0; j < table->count; j++)
        names[j] = table->columns[j].name;
    qsort(names, (size_t)table->count, sizeof *names, by_text);
    for (const Column *column = table->columns, *found = NULL;
         column < table->columns + table->count; column++) {
        const char **at =
            bsearch(&column->name, names, (size_t)table->count, sizeof *names, by_text);
        const bool repeats = (at > names && text_is(at[-1], *at)) ||
                             (at + 1 < names + table->count && text_is(at[1], *at));
        if (repeats && uses[column - table->columns] != UNUSED)
            return table_find(table, column->name, &found, job->error);
    }
    return PLANTED_OK;
}
