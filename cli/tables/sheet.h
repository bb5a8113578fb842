/* A table in a file, as cells that hold numbers or words. */
#ifndef PLANTED_CLI_TABLES_SHEET_H
#define PLANTED_CLI_TABLES_SHEET_H

#include "support.h"
#include "tables/cell.h"

#include <jansson.h>

typedef struct {
    const char *text;
    Cell cell; /* its value is a NaN that carries this word's number */
    bool may_be_missing, is_limit;
} Word;

typedef struct {
    const char *path;
    int64_t rows, columns;
    const char **names;   /* NULL without a header */
    double *cells;        /* by rows; NaN where a cell is missing or a word */
    int64_t *word_counts; /* in each column, of words that cannot mean "missing" */
    int64_t *lines;       /* of each row in the file; NULL if it is not text */
    Word *words;          /* each distinct one, and each spelling of "missing" */
    int64_t word_count;
    json_t *spellings;     /* the number of each word, while the sheet is being read */
    int64_t doubtful_line; /* a first line that may be names or data; or 0 */
} Sheet;

/* A sheet is read between these two. The second keeps its memory, even after a failure. */
void sheet_begin(Sheet *sheet, const char *path);
void sheet_end(Sheet *sheet);

/* A kept copy with SLACK after it, or NULL if the text is not UTF-8. */
const char *valid_text(const char *text);

/* NULL for a word that has not been learnt, or from the second, for one that is not UTF-8. */
const Word *sheet_known_word(const Sheet *sheet, const char *text);
const Word *sheet_learn_word(Sheet *sheet, const char *text, CellKind kind);

static inline double sheet_cell(const Sheet *sheet, int64_t row, int64_t column) {
    return sheet->cells[row * sheet->columns + column];
}

/* The word in a cell, or NULL. */
const Word *sheet_word(const Sheet *sheet, int64_t row, int64_t column);

/* Whether most of the column's filled cells are numbers or limits, judged from a sample. */
bool column_is_numeric(const Sheet *sheet, int64_t column);

/* Whether its cells are all different, and are words or whole numbers. */
bool column_labels_rows(const Sheet *sheet, int64_t column);

/* Whether it has no name, or the one that pandas gives its row labels. */
bool column_is_unnamed(const Sheet *sheet, int64_t column);

/* What a separator at the end of each line leaves behind. */
bool column_is_void(const Sheet *sheet, int64_t column);

void sheet_drop_rows(Sheet *sheet, const bool *dropped);

/* As in "line 8", or "row 7" where the file has no lines. */
const char *sheet_place(const Sheet *sheet, int64_t row);

#endif
