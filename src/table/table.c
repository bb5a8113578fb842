#include "table/table.h"

#include "base/numbers.h"
#include "base/text.h"

#include <stdio.h>

planted_status planted_table_create(int64_t rows, planted_table **table, planted_error *error) {
    if (!table) return BAD_CALL(error, "the pointer for the table is NULL");
    *table = NULL;
    if (rows < 1 || rows > INT32_MAX)
        return BAD_DATA(error, "a table has from 1 to 2^31 - 1 rows, not %" PRId64, rows);
    *table = handle_create(sizeof **table);
    if (!*table) return NO_MEMORY(error);
    (*table)->rows = rows;
    return PLANTED_OK;
}

void planted_table_free(planted_table *table) {
    handle_free(table);
}

static planted_status append(planted_table *table, Column column, planted_error *error) {
    column.name = column.name ? arena_print(&table->arena, "%s", column.name)
                              : arena_print(&table->arena, "x%" PRId64, table->count + 1);
    if (table->count == table->capacity) {
        Column *columns = NEW(&table->arena, Column, 2 * table->capacity + 16);
        if (!columns) return NO_MEMORY(error);
        if (table->columns) COPY(columns, table->columns, table->count);
        table->columns = columns;
        table->capacity = 2 * table->capacity + 16;
    }
    TRY(arena_check(&table->arena, error));
    table->columns[table->count++] = column;
    return PLANTED_OK;
}

planted_status planted_table_add_numbers(planted_table *table, const char *const *names,
                                         const planted_matrix *values, planted_error *error) {
    if (!table) return BAD_CALL(error, "the table is NULL");
    TRY(matrix_check(values, "the columns", error));
    if (values->rows != table->rows)
        return BAD_DATA(error, "the columns have %" PRId64 " rows, but the table has %" PRId64,
                        values->rows, table->rows);
    if (values->streamed) table->bulk = *values;
    for (int64_t j = 0; j < values->columns; j++) {
        Column column = {.name = names ? names[j] : NULL, .numbers = *values};
        column.numbers.data = (const char *)values->data +
                              j * values->column_stride * (values->type == PLANTED_FLOAT32 ? 4 : 8);
        column.numbers.columns = 1;
        if (values->type == PLANTED_FLOAT64) column.doubles = column.numbers.data;
        TRY(append(table, column, error));
    }
    return PLANTED_OK;
}

planted_status planted_table_add_text(planted_table *table, const char *name, const int32_t *codes,
                                      const char *const *levels, int32_t level_count,
                                      planted_error *error) {
    if (!table || !codes || level_count < 0 || (level_count > 0 && !levels))
        return BAD_CALL(error, "the table, codes or levels are missing");
    for (int64_t i = 0; i < table->rows; i++)
        if (codes[i] >= level_count)
            return BAD_CALL(error, "the code in row %" PRId64 " has no level", i + 1);
    const char **copies = NEW(&table->arena, const char *, level_count);
    for (int32_t i = 0; copies && i < level_count; i++)
        copies[i] = arena_print(&table->arena, "%s", levels[i]);
    return append(
        table, (Column){.name = name, .codes = codes, .levels = copies, .level_count = level_count},
        error);
}

planted_status planted_table_add_factor(planted_table *table, const char *name,
                                        const int32_t *codes, const char *const *levels,
                                        int32_t level_count, planted_error *error) {
    TRY(planted_table_add_text(table, name, codes, levels, level_count, error));
    table->columns[table->count - 1].is_ordered = true;
    return PLANTED_OK;
}

void planted_table_set_lines(planted_table *table, const int64_t *lines) {
    table->lines = lines;
}

RowName table_row_name(const planted_table *table, int64_t row) {
    RowName name;
    row += row * table->rows_skipped;
    if (table->lines)
        snprintf(name.text, sizeof name.text, "row %" PRId64 " (line %" PRId64 ")", row + 1,
                 table->lines[row]);
    else
        snprintf(name.text, sizeof name.text, "row %" PRId64, row + 1);
    return name;
}

double level_number(const char *text, bool *is_limit) {
    static const char *const signs[] = {"<=", "<", "\u2264", ">=", ">", "\u2265"};
    enum { FIRST_ABOVE = 3, LIMIT_LENGTH_MAX = 32 };
    char digits[LIMIT_LENGTH_MAX] = "";
    int sign = 0;
    while (sign < COUNT_OF(signs) && strncmp(text, signs[sign], strlen(signs[sign])) != 0)
        sign++;
    const bool has_sign = is_limit && sign < COUNT_OF(signs) && strlen(text) < sizeof digits;
    if (has_sign) {
        snprintf(digits, sizeof digits, "%s", text + strlen(signs[sign]));
        char *comma = strchr(digits, ',');
        /* Three digits after a comma may be thousands, as in >1,000. */
        if (comma && (strlen(comma) != 4 || digits[strspn(digits, " ")] == '0')) *comma = '.';
        text = digits;
    }
    const char *end = NULL;
    const double number = text_number(text, &end);
    const bool is_whole = end > text && !*end;
    if (is_limit) *is_limit = has_sign && is_whole;
    return !is_whole ? NAN : has_sign && sign < FIRST_ABOVE && number > 0 ? number / 2 : number;
}

planted_status column_refuse_words(const planted_table *table, const Column *column, double share,
                                   planted_error *error) {
    int64_t words = 0, filled = 0, first = 0;
    for (int64_t i = 0; column->codes && i < table->rows; i++) {
        if (column->codes[i] < 0) continue;
        bool is_limit = false;
        filled++;
        if (isnan(level_number(column->levels[column->codes[i]], &is_limit)) && words++ == 0)
            first = i;
    }
    if (words == 0 || (double)words >= share * (double)filled) return PLANTED_OK;
    return BAD_DATA(error,
                    "column '%s' should hold numbers, but %s holds '%.60s'; correct the cell, or "
                    "if it marks a missing value, name the mark in " OPTION("missing"),
                    column->name, table_row_name(table, first).text,
                    column->levels[column->codes[first]]);
}

planted_status table_find(const planted_table *table, const char *name, const Column **column,
                          planted_error *error) {
    for (int exact = 1; exact >= 0; exact--) {
        int matches = 0;
        for (int64_t j = 0; j < table->count; j++) {
            const Column *candidate = &table->columns[j];
            if (!(exact ? text_is(name, candidate->name) : text_alike(name, candidate->name)))
                continue;
            *column = candidate;
            matches++;
        }
        if (matches == 1) return PLANTED_OK;
        if (matches > 1)
            return BAD_DATA(error, "%d columns are called '%s'; rename them", matches, name);
    }
    char names[256] = "";
    int64_t listed = 0;
    for (size_t used = 0;
         listed < table->count && used + strlen(table->columns[listed].name) + 3 < sizeof names;
         listed++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", listed ? ", " : "",
                                 table->columns[listed].name);
    return BAD_DATA(error, "there is no column '%.100s'; the table has %s%s", name, names,
                    listed < table->count ? ", ..." : "");
}

planted_status table_find_listed(const planted_table *table, const char *list, bool *listed,
                                 Arena *scratch, planted_error *error) {
    const Column *column = NULL;
    int count = 1;
    if (!list) return PLANTED_OK;
    char **names = table_find(table, list, &column, NULL) == PLANTED_OK
                       ? NULL
                       : text_split(scratch, list, &count);
    TRY(arena_check(scratch, error));
    for (int i = 0; i < count; i++) {
        TRY(table_find(table, names ? names[i] : list, &column, error));
        listed[column - table->columns] = true;
    }
    return PLANTED_OK;
}
