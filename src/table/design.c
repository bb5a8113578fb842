#include "table/design.h"

#include "base/text.h"
#include "table/schemas.h"

#include <stdlib.h>

/* Cells are read by runs of adjoining columns, in blocks of rows that stay in cache. */
enum { BLOCK_ROWS = 32, ROWS_MIN = 8, WIDTH_MAX = 1 << 18, LEVELS_MAX = 64, ROWS_PER_LEVEL = 4 };

typedef enum {
    UNUSED,
    USED,
    CHOSEN
} Use; /* CHOSEN: named by the user, so never taken for an identifier */

void design_set_aside(const Job *job, const char *name, const char *reason) {
    result_append(job->result, &design_keys.set_aside, "%s", name);
    result_append(job->result, &design_keys.set_aside_reasons, "%s", reason);
    result_warn(job->result, "column '%s' is set aside: %s", name, reason);
}

/* A name that itself holds a comma is taken whole. */
static planted_status mark_listed(const Job *job, const planted_table *table, const char *list,
                                  Use use, Use *uses) {
    const Column *column = NULL;
    int count = 1;
    if (!list) return PLANTED_OK;
    char **names = table_find(table, list, &column, NULL) == PLANTED_OK
                       ? NULL
                       : text_split(job->scratch, list, &count);
    TRY(job_memory(job));
    for (int i = 0; i < count; i++) {
        TRY(table_find(table, names ? names[i] : list, &column, job->error));
        uses[column - table->columns] = use;
    }
    return PLANTED_OK;
}

static bool has_identifier_name(const char *name) {
    size_t length = strlen(name);
    bool ends_in_id = length > 2 && text_ends_with(name, "id") &&
                      (strchr(" _.-", name[length - 3]) || name[length - 2] == 'I');
    return ends_in_id || text_alike(name, "id") || text_alike(name, "") ||
           text_alike(name, "Unnamed:0");
}

/* Whole numbers that count the rows, or that are all different under a name such as "id". */
static bool is_numeric_identifier(const Column *column, int64_t rows, double *scratch) {
    bool named = has_identifier_name(column->name),
         counts = column_cell(column, 0) == 0 || column_cell(column, 0) == 1;
    for (int64_t i = 0; i < rows; i++) {
        scratch[i] = column_cell(column, i);
        counts &= scratch[i] == scratch[0] + (double)i;
        if (scratch[i] != floor(scratch[i]) || !(named || counts)) return false;
    }
    qsort(scratch, (size_t)rows, sizeof *scratch, ascending);
    for (int64_t i = 1; i < rows; i++)
        if (scratch[i] == scratch[i - 1]) return false;
    return true;
}

static bool is_only_input(const Use *uses, int64_t count) {
    int64_t inputs = 0;
    for (int64_t j = 0; j < count; j++)
        inputs += uses[j] != UNUSED;
    return inputs == 1;
}

/* Why a column cannot explain anything, judged before rows are dropped for its sake; or NULL. */
static const char *fault_of(const Column *column, int64_t rows, bool trusted, double *scratch) {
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
    if (column->level_count > filled * 9 / 10) return "it is an identifier, or free text";
    bool few_levels =
        column->level_count <= larger(2, smaller(LEVELS_MAX, filled / ROWS_PER_LEVEL));
    return trusted || few_levels ? NULL
                                 : "it is text with too many different values for a factor; name "
                                   "it in " OPTION("columns") " to use it";
}

static planted_status choose_columns(const Job *job, const planted_table *table,
                                     const DesignRequest *request, const Column *target,
                                     Use *uses) {
    double *scratch = NEW(job->scratch, double, table->rows);
    TRY(job_memory(job));
    for (int64_t j = 0; j < table->count; j++)
        uses[j] = request->columns ? UNUSED : USED;
    TRY(mark_listed(job, table, request->columns, CHOSEN, uses));
    TRY(mark_listed(job, table, request->ignore, UNUSED, uses));
    uses[target - table->columns] = UNUSED;
    const bool alone = is_only_input(uses, table->count);
    for (int64_t j = 0; j < table->count; j++) {
        bool is_needed = uses[j] == CHOSEN || &table->columns[j] == target ||
                         (uses[j] == USED && !has_identifier_name(table->columns[j].name));
        if (is_needed) TRY(column_refuse_words(table, &table->columns[j], 0.5, job->error));
        const char *fault = uses[j] == UNUSED ? NULL
                                              : fault_of(&table->columns[j], table->rows,
                                                         uses[j] == CHOSEN || alone, scratch);
        if (!fault) continue;
        design_set_aside(job, table->columns[j].name, fault);
        uses[j] = UNUSED;
    }
    return PLANTED_OK;
}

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
                                 int64_t first, int64_t end, bool *dropped, double *count) {
    for (int64_t i = first; i < end; i++) {
        const double cell = column_cell(column, i);
        if (isinf(cell))
            return BAD_DATA(job->error, "column '%s' is infinite in %s", column->name,
                            table_row_name(table, i).text);
        dropped[i] |= isnan(cell) != 0;
        *count += isnan(cell) != 0;
    }
    return PLANTED_OK;
}

/* Counts the missing cells of each needed column, and marks their rows. */
static planted_status mark_missing(const Job *job, const planted_table *table, const Use *uses,
                                   const Column *target, bool *dropped, double *counts) {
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
                    TRY(mark_cells(job, table, &columns[j], first, end, dropped, &counts[j]));
        }
    return PLANTED_OK;
}

static planted_status choose_rows(const Job *job, const planted_table *table, const Use *uses,
                                  Design *design) {
    bool *dropped = NEW(job->scratch, bool, table->rows);
    double *counts = NEW(job->scratch, double, table->count + 1);
    design->table_rows = NEW(job->scratch, int64_t, table->rows);
    TRY(job_memory(job));
    int64_t listed = 0;
    const char *tally = "";
    result_list(job->result, &design_keys.missing_columns);
    TRY(mark_missing(job, table, uses, design->target, dropped, counts));
    for (const Column *column = table->columns; column < table->columns + table->count; column++) {
        counts[listed] = counts[column - table->columns];
        if (counts[listed] == 0) continue;
        result_append(job->result, &design_keys.missing_columns, "%s", column->name);
        if (listed < 8)
            tally = arena_print(job->scratch, "%s%s%s %.0f", tally, listed ? ", " : "",
                                column->name, counts[listed]);
        TRY(job_memory(job));
        listed++;
    }
    for (int64_t i = 0; i < table->rows; i++)
        if (!dropped[i]) design->table_rows[design->rows++] = i;
    result_vector(job->result, &design_keys.missing_counts, counts, listed);
    result_number(job->result, &design_keys.rows, (double)design->rows);
    result_number(job->result, &design_keys.rows_dropped, (double)(table->rows - design->rows));
    if (design->rows < ROWS_MIN)
        return BAD_DATA(
            job->error, "a fit needs at least %d complete rows, and there are %" PRId64 "%s%s",
            ROWS_MIN, design->rows, listed ? "; missing values by column: " : "", tally);
    if (listed)
        result_warn(job->result,
                    "%" PRId64 " of %" PRId64 " rows are dropped for missing values (%s%s)",
                    table->rows - design->rows, table->rows, tally, listed > 8 ? ", ..." : "");
    return PLANTED_OK;
}

static int by_level_name(const void *a, const void *b) {
    const Term *left = a, *right = b;
    return strcmp(left->column->levels[left->level], right->column->levels[right->level]);
}

/* Writes a term for each level that the kept rows hold, in alphabetical order. */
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
    qsort(terms, (size_t)count, sizeof *terms, by_level_name);
    return count;
}

static bool varies_in(const Design *design, const Column *column) {
    for (int64_t i = 1; i < design->rows; i++)
        if (column_cell(column, design->table_rows[i]) !=
            column_cell(column, design->table_rows[0]))
            return true;
    return false;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A model finds its columns by name, so a used one may not share its name. */
static planted_status refuse_namesakes(const Job *job, const planted_table *table,
                                       const Use *uses) {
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

/* As in R, a factor's first level is the baseline, and has no term. */
static planted_status choose_terms(const Job *job, const planted_table *table, const Use *uses,
                                   Design *design) {
    int64_t most = 1;
    for (int64_t j = 0; j < table->count; j++)
        most += uses[j] == UNUSED ? 0 : 1 + table->columns[j].level_count;
    design->terms = NEW(job->scratch, Term, most);
    TRY(job_memory(job));
    for (const Column *column = table->columns; column < table->columns + table->count; column++) {
        Term *next = design->terms + design->width;

        if (uses[column - table->columns] == UNUSED) continue;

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
    }
    return design->width > 0 ? PLANTED_OK
                             : BAD_DATA(job->error, "no usable column is left to explain '%s'",
                                        design->target->name);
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

static void fill_block(Design *design, int64_t first, int64_t end) {
    const Term *terms = design->terms;
    const int64_t width = design->width;
    for (int64_t left = 0, right = 1; left < width; left = right++) {
        while (right < width && column_adjoins(terms[right - 1].column, terms[right].column))
            right++;
        for (int64_t i = first; i < end; i++) {
            double *out = design->x + i * width + left;
            if (right - left == 1)
                *out = term_value(&terms[left], design->table_rows[i]);
            else
                columns_read(terms[left].column, right - left, design->table_rows[i], out);
        }
    }
}

static void widen_ranges(Design *design, int64_t first, int64_t end) {
    for (int64_t j = 0; j < design->width; j++) {
        const double *x = design->x + j;
        double low = x[first * design->width], high = low;
        for (int64_t i = first + 1; i < end; i++) {
            low = x[i * design->width] < low ? x[i * design->width] : low;
            high = x[i * design->width] > high ? x[i * design->width] : high;
        }
        Term *term = &design->terms[j];
        term->low = first == 0 || low < term->low ? low : term->low;
        term->high = first == 0 || high > term->high ? high : term->high;
    }
}

void design_fill(Design *design) {
    const Term target = {.column = design->target, .level = design->success_level};
    for (int64_t first = 0; first < design->rows; first += BLOCK_ROWS) {
        const int64_t end = smaller(design->rows, first + BLOCK_ROWS);
        fill_block(design, first, end);
        widen_ranges(design, first, end);
        for (int64_t i = first; i < end; i++)
            design->y[i] = term_value(&target, design->table_rows[i]);
    }
}

void design_keep_rows(Design *design, const bool *kept) {
    const int64_t before = design->rows;
    design->rows = 0;
    for (int64_t i = 0; i < before; i++)
        if (kept[i]) design->table_rows[design->rows++] = design->table_rows[i];
    if (design->rows < before) design_fill(design);
}

planted_status design_build(const Job *job, const planted_table *table,
                            const DesignRequest *request, Design *design) {
    *design = (Design){.table = table};
    if (!table) return BAD_CALL(job->error, "the table is NULL");
    TRY(table_find(table, request->target, &design->target, job->error));
    Use *uses = NEW(job->scratch, Use, table->count);
    result_text(job->result, &design_keys.target, design->target->name);
    result_list(job->result, &design_keys.set_aside);
    result_list(job->result, &design_keys.set_aside_reasons);
    TRY(job_memory(job));
    TRY(choose_columns(job, table, request, design->target, uses));
    TRY(choose_rows(job, table, uses, design));
    TRY(check_target(job, design));
    TRY(refuse_namesakes(job, table, uses));
    TRY(choose_terms(job, table, uses, design));
    if (design->width > WIDTH_MAX)
        return BAD_DATA(job->error, "the fit would have %" PRId64 " columns, past the limit of %d",
                        design->width, WIDTH_MAX);
    design->x = NEW(job->scratch, double, design->rows * design->width);
    design->y = NEW(job->scratch, double, design->rows);
    TRY(job_memory(job));
    design_fill(design);
    return PLANTED_OK;
}

void design_keep_terms(Design *design, const bool *kept) {
    int64_t width = 0, written = 0;
    for (int64_t j = 0; j < design->width; j++)
        if (kept[j]) design->terms[width++] = design->terms[j];
    for (int64_t i = 0; width < design->width && i < design->rows; i++)
        for (int64_t j = 0; j < design->width; j++)
            if (kept[j]) design->x[written++] = design->x[i * design->width + j];
    design->width = width;
}
