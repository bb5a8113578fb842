/* A CSV file, as people and programs save it, read into cells. */
#ifndef PLANTED_CLI_TABLES_SHEET_H
#define PLANTED_CLI_TABLES_SHEET_H

#include "support.h"

typedef enum { HEADER_IF_WORDS, HEADER_PRESENT, HEADER_ABSENT } HeaderRule;

typedef struct {
    const char *encoding; /* NULL for UTF-8 */
    char decimal;         /* 0 to go by the numbers */
    HeaderRule header;
    bool keep_empty_rows;
} SheetOptions;

typedef struct {
    int64_t row, column;
    const char *text;
} Word;

typedef struct {
    int64_t rows, columns;
    const char **names; /* NULL without a header */
    double *cells;      /* by rows; NaN where a cell is missing or a word */
    int64_t *lines;     /* of each row in the file */
    Word *words;        /* in the file's order */
    int64_t word_count;
} Sheet;

planted_status sheet_read(const char *path, SheetOptions options, Sheet *sheet);

/* Numbers only, after dropping a first column of row names. */
planted_status sheet_matrix(const Sheet *sheet, planted_matrix *matrix);

planted_status sheet_table(const Sheet *sheet, planted_table **table);

#endif
