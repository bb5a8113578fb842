/* A CSV file, as people and programs save it, read into cells. */
#ifndef PLANTED_CLI_TABLES_SHEET_H
#define PLANTED_CLI_TABLES_SHEET_H

#include "support.h"
#include "tables/cell.h"

typedef enum { HEADER_IF_WORDS, HEADER_PRESENT, HEADER_ABSENT } HeaderRule;

typedef struct {
    const char *encoding; /* NULL for UTF-8 */
    char decimal;         /* 0 to go by the numbers */
    char separator;       /* 0 to go by the first lines; otherwise none of them is a title */
    HeaderRule header;
    bool keep_empty_rows;
} SheetOptions;

typedef struct {
    const char *text;
    Cell cell; /* its value is a NaN that carries this word's number */
    bool may_be_missing;
} Word;

typedef struct {
    int64_t rows, columns;
    const char **names;   /* NULL without a header */
    double *cells;        /* by rows; NaN where a cell is missing or a word */
    int64_t *word_counts; /* in each column, of words that cannot mean "missing" */
    int64_t *lines;       /* of each row in the file */
    Word *words;          /* each distinct one, and each spelling of "missing" */
    int64_t word_count;
    bool may_have_gaps; /* the caller sets it, to let a matrix have missing cells */
} Sheet;

/* The word in a cell, or NULL. */
const Word *sheet_word(const Sheet *sheet, int64_t row, int64_t column);

planted_status sheet_read(const char *path, SheetOptions options, Sheet *sheet);

/* Numbers only, after dropping a first column of row names. */
planted_status sheet_matrix(const Sheet *sheet, planted_matrix *matrix);

/* The same without one column, whose cells the sheet loses. */
planted_status sheet_matrix_without(Sheet *sheet, int64_t column, planted_matrix *matrix);

/* A number for each cell of a column, equal where the cells are; NaN where one is missing. */
double *sheet_labels(const Sheet *sheet, int64_t column);

planted_status sheet_table(const Sheet *sheet, planted_table **table);

#endif
