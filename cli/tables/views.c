#include "tables/views.h"

#include <math.h>
#include <stdio.h>

static int32_t code_of(json_t *codes, const char *level, const char **levels) {
    json_t *known = json_object_get(codes, level);
    if (known) return (int32_t)json_integer_value(known);
    int32_t code = (int32_t)json_object_size(codes);
    if (json_object_set_new_nocheck(codes, level, json_integer(code)) != 0) must(NULL);
    levels[code] = json_object_iter_key(json_object_iter_at(codes, level));
    return code;
}

double *sheet_labels(const Sheet *sheet, int64_t column) {
    double *labels = TAKE(double, sheet->rows);
    const char **levels = TAKE(const char *, sheet->rows);
    json_t *known = must(json_object());
    for (int64_t i = 0; i < sheet->rows; i++) {
        const Word *word = sheet->word_counts[column] ? sheet_word(sheet, i, column) : NULL;
        const double cell = sheet->cells[i * sheet->columns + column];
        char digits[32];
        snprintf(digits, sizeof digits, "%.17g", cell);
        labels[i] =
            word || !isnan(cell) ? (double)code_of(known, word ? word->text : digits, levels) : NAN;
    }
    json_decref(known);
    return labels;
}

/* A word's code in the latest column that held it. */
typedef struct {
    int64_t column_after;
    int32_t code;
} Seen;

/* Numbers among the words become levels too; the library tells a factor from a stray word. */
static planted_status add_text_column(const Sheet *sheet, int64_t column, Seen *seen,
                                      planted_table *table) {
    int32_t *codes = TAKE(int32_t, sheet->rows);
    const char **levels = TAKE(const char *, sheet->rows);
    json_t *known = must(json_object());
    const bool is_numeric = column_is_numeric(sheet, column);
    for (int64_t i = 0; i < sheet->rows; i++) {
        const Word *word = sheet_word(sheet, i, column);
        const double cell = sheet->cells[i * sheet->columns + column];
        char digits[32];
        if (word && !(is_numeric && word->may_be_missing)) {
            Seen *earlier = &seen[word - sheet->words];
            if (earlier->column_after != column + 1)
                *earlier = (Seen){column + 1, code_of(known, word->text, levels)};
            codes[i] = earlier->code;
            continue;
        }
        if (!isnan(cell)) snprintf(digits, sizeof digits, "%.15g", cell);
        codes[i] = isnan(cell) ? -1 : code_of(known, digits, levels);
    }
    planted_status status =
        planted_table_add_text(table, sheet->names ? sheet->names[column] : NULL, codes, levels,
                               (int32_t)json_object_size(known), &failure);
    json_decref(known);
    return status;
}

planted_status sheet_table(const Sheet *sheet, planted_table **table) {
    Seen *seen = TAKE(Seen, sheet->word_count);
    TRY(planted_table_create(sheet->rows, table, &failure));
    planted_table_set_lines(keep(KEPT_TABLE, *table), sheet->lines);
    for (int64_t j = 0; j < sheet->columns; j++) {
        planted_matrix numbers = {
            sheet->cells + j, PLANTED_FLOAT64, sheet->rows, 1, sheet->columns, 1, false};
        if (sheet->word_counts[j] > 0)
            TRY(add_text_column(sheet, j, seen, *table));
        else if (!column_is_void(sheet, j))
            TRY(planted_table_add_numbers(*table, sheet->names ? &sheet->names[j] : NULL, &numbers,
                                          &failure));
    }
    return PLANTED_OK;
}
