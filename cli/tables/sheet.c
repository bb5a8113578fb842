#include "tables/sheet.h"

#include "tables/text.h"

#include <math.h>
#include <stdlib.h>

static const uint64_t quiet_nan = UINT64_C(0x7FF8) << 48;

void sheet_begin(Sheet *sheet, const char *path) {
    *sheet = (Sheet){.path = path, .spellings = must(json_object())};
}

void sheet_end(Sheet *sheet) {
    json_decref(sheet->spellings);
    sheet->spellings = NULL;
    if (sheet->cells) keep(KEPT_MEMORY, sheet->cells);
    if (sheet->lines) keep(KEPT_MEMORY, sheet->lines);
    if (sheet->words) keep(KEPT_MEMORY, sheet->words);
}

const char *valid_text(const char *text) {
    json_t *valid = json_string(text);
    if (!valid) return NULL;
    json_decref(valid);
    return memcpy(TAKE(char, (int64_t)strlen(text) + SLACK), text, strlen(text) + 1);
}

const Word *sheet_known_word(const Sheet *sheet, const char *text) {
    const json_t *number = json_object_get(sheet->spellings, text);
    return number ? &sheet->words[json_integer_value(number)] : NULL;
}

const Word *sheet_learn_word(Sheet *sheet, const char *text, CellKind kind) {
    const Word *known = sheet_known_word(sheet, text);
    if (known) return known;
    Word word = {.text = valid_text(text), .cell.kind = kind};
    if (!word.text) return NULL;
    word.may_be_missing = kind == CELL_MISSING || cell_may_be_missing(text);
    word.is_limit = cell_is_limit(word.text);
    const uint64_t bits = quiet_nan + 1 + (uint64_t)sheet->word_count;
    memcpy(&word.cell.value, &bits, sizeof bits);
    if (json_object_set_new_nocheck(sheet->spellings, text, json_integer(sheet->word_count)) != 0)
        must(NULL);
    sheet->words = grown(sheet->words, sheet->word_count, sizeof word);
    sheet->words[sheet->word_count] = word;
    return &sheet->words[sheet->word_count++];
}

const Word *sheet_word(const Sheet *sheet, int64_t row, int64_t column) {
    uint64_t bits = 0;
    memcpy(&bits, &sheet->cells[row * sheet->columns + column], sizeof bits);
    const uint64_t number = bits - quiet_nan - 1;
    return number < (uint64_t)sheet->word_count && sheet->words[number].cell.kind == CELL_WORD
               ? &sheet->words[number]
               : NULL;
}

bool column_is_numeric(const Sheet *sheet, int64_t column) {
    enum { SAMPLED = 100 };
    if (sheet->word_counts[column] == 0) return true;
    int64_t lead = 0;
    for (int64_t i = 0; i < sheet->rows; i += 1 + sheet->rows / SAMPLED) {
        const Word *word = sheet_word(sheet, i, column);
        lead += !word ? !isnan(sheet_cell(sheet, i, column))
                      : word->is_limit - !(word->is_limit || word->may_be_missing);
    }
    return lead > 0;
}

static int by_bits(const void *a, const void *b) {
    return memcmp(a, b, sizeof(double));
}

bool column_labels_rows(const Sheet *sheet, int64_t column) {
    double *cells = TAKE(double, sheet->rows);
    for (int64_t i = 0; i < sheet->rows; i++) {
        cells[i] = sheet_cell(sheet, i, column);
        if (cells[i] != floor(cells[i]) && !sheet_word(sheet, i, column)) return false;
    }
    qsort(cells, (size_t)sheet->rows, sizeof *cells, by_bits);
    for (int64_t i = 1; i < sheet->rows; i++)
        if (by_bits(cells + i - 1, cells + i) == 0) return false;
    return true;
}

bool column_is_unnamed(const Sheet *sheet, int64_t column) {
    return sheet->names && sheet->names[column] && listed("|Unnamed: 0", sheet->names[column]);
}

bool column_is_void(const Sheet *sheet, int64_t column) {
    if (sheet->word_counts[column] > 0 || (sheet->names && !column_is_unnamed(sheet, column)))
        return false;
    for (int64_t i = 0; i < sheet->rows; i++)
        if (!isnan(sheet_cell(sheet, i, column))) return false;
    return true;
}

void sheet_drop_rows(Sheet *sheet, const bool *dropped) {
    int64_t kept = 0;
    for (int64_t i = 0; i < sheet->rows; i++) {
        for (int64_t j = 0; dropped[i] && j < sheet->columns; j++) {
            const Word *word = sheet_word(sheet, i, j);
            sheet->word_counts[j] -= word && !word->may_be_missing;
        }
        if (!dropped[i] && kept < i) {
            memcpy(sheet->cells + kept * sheet->columns, sheet->cells + i * sheet->columns,
                   (size_t)sheet->columns * sizeof *sheet->cells);
            sheet->lines[kept] = sheet->lines[i];
        }
        kept += !dropped[i];
    }
    sheet->rows = kept;
}

const char *sheet_place(const Sheet *sheet, int64_t row) {
    return sheet->lines ? formatted("line %" PRId64, sheet->lines[row])
                        : formatted("row %" PRId64, row + 1);
}
