/* A sheet as the library takes it: a matrix, or a table. */
#include "tables/cell.h"
#include "tables/sheet.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

static bool is_unnamed(const Sheet *sheet, int64_t column) {
    return sheet->names && sheet->names[column] && listed("|Unnamed: 0", sheet->names[column]);
}

/* What a separator at the end of each line leaves behind. */
static bool is_void(const Sheet *sheet, int64_t column, const int64_t *words) {
    if (words[column] > 0 || (sheet->names && !is_unnamed(sheet, column))) return false;
    for (int64_t i = 0; i < sheet->rows; i++)
        if (!isnan(sheet->cells[i * sheet->columns + column])) return false;
    return true;
}

/* For each column, the words that cannot be a spelling of "missing". */
static const int64_t *count_words(const Sheet *sheet) {
    int64_t *counts = TAKE(int64_t, sheet->columns);
    for (int64_t i = 0; i < sheet->word_count; i++)
        counts[sheet->words[i].column] += !cell_may_be_missing(sheet->words[i].text);
    return counts;
}

planted_status sheet_matrix(const Sheet *sheet, planted_matrix *matrix) {
    const int64_t *words = count_words(sheet);
    int64_t first = sheet->columns > 1 && (is_unnamed(sheet, 0) || words[0] == sheet->rows),
            end = sheet->columns;
    while (end > first + 1 && is_void(sheet, end - 1, words))
        end--;
    if (first && sheet->names && !is_unnamed(sheet, 0) &&
        cell_read(sheet->names[1]).kind == CELL_NUMBER)
        return WRONG_DATA("the first row, which starts with '%.40s', may be names or data; say "
                          "which with --header yes or --header no",
                          sheet->names[0]);
    for (const Word *word = sheet->words; word && word < sheet->words + sheet->word_count; word++)
        if (word->column >= first)
            return WRONG_DATA("line %" PRId64 ", column %" PRId64
                              " holds '%.40s', which is not a number",
                              sheet->lines[word->row], word->column + 1, word->text);
    for (int64_t i = 0; i < sheet->rows; i++)
        for (int64_t j = first; j < end; j++) {
            double cell = sheet->cells[i * sheet->columns + j];
            if (!isfinite(cell))
                return WRONG_DATA("line %" PRId64 ", column %" PRId64 " is %s", sheet->lines[i],
                                  j + 1, isnan(cell) ? "missing (empty, NA or NaN)" : "infinite");
        }
    *matrix = (planted_matrix){
        sheet->cells + first, PLANTED_FLOAT64, sheet->rows, end - first, sheet->columns, 1, false};
    return PLANTED_OK;
}

static int32_t code_of(json_t *codes, const char *level, const char **levels) {
    json_t *known = json_object_get(codes, level);
    if (known) return (int32_t)json_integer_value(known);
    int32_t code = (int32_t)json_object_size(codes);
    json_object_set_new(codes, level, json_integer(code));
    levels[code] = json_object_iter_key(json_object_iter_at(codes, level));
    return code;
}

/* Numbers among the words become levels too; the library tells a factor from a stray word. */
static planted_status add_text_column(const Sheet *sheet, int64_t column, planted_table *table) {
    int32_t *codes = TAKE(int32_t, sheet->rows);
    const char **levels = TAKE(const char *, sheet->rows);
    json_t *known = must(json_object());
    for (int64_t i = 0; i < sheet->rows; i++) {
        char digits[32];
        double cell = sheet->cells[i * sheet->columns + column];
        if (!isnan(cell)) snprintf(digits, sizeof digits, "%.15g", cell);
        codes[i] = isnan(cell) ? -1 : code_of(known, digits, levels);
    }
    for (const Word *word = sheet->words; word < sheet->words + sheet->word_count; word++)
        if (word->column == column) codes[word->row] = code_of(known, word->text, levels);
    planted_status status =
        planted_table_add_text(table, sheet->names ? sheet->names[column] : NULL, codes, levels,
                               (int32_t)json_object_size(known), &failure);
    json_decref(known);
    return status;
}

planted_status sheet_table(const Sheet *sheet, planted_table **table) {
    const int64_t *words = count_words(sheet);
    TRY(planted_table_create(sheet->rows, table, &failure));
    planted_table_set_lines(keep(KEPT_TABLE, *table), sheet->lines);
    for (int64_t j = 0; j < sheet->columns; j++) {
        planted_matrix numbers = {
            sheet->cells + j, PLANTED_FLOAT64, sheet->rows, 1, sheet->columns, 1, false};
        if (words[j] > 0)
            TRY(add_text_column(sheet, j, *table));
        else if (!is_void(sheet, j, words))
            TRY(planted_table_add_numbers(*table, sheet->names ? &sheet->names[j] : NULL, &numbers,
                                          &failure));
    }
    return PLANTED_OK;
}
