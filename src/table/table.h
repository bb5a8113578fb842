/* What a table handle holds. */
#ifndef PLANTED_TABLE_TABLE_H
#define PLANTED_TABLE_TABLE_H

#include "base/arena.h"
#include "base/matrix.h"
#include "base/numbers.h"
#include "planted/table.h"

typedef struct {
    const char *name;
    planted_matrix numbers; /* one column; unused if there are `codes` */
    const double *doubles;  /* the same numbers, if they are float64 */
    const int32_t *codes;
    const char **levels;
    int32_t level_count;
    bool is_declared; /* the user called it a factor, whatever it looks like */
    bool is_ordered;  /* its levels keep their order, and are not sorted by name */
} Column;

struct planted_table {
    Arena arena;
    int64_t rows, count, capacity;
    Column *columns;
    const int64_t *lines;
    planted_matrix bulk;        /* the streamed matrix among those added, if any */
    const planted_table *whole; /* the table of which this is a sample, or NULL */
    int64_t rows_skipped;       /* between the sample's rows */
};

/* A number, or a level's code; NaN if the cell is missing. */
static inline double column_cell(const Column *column, int64_t row) {
    if (column->doubles) return column->doubles[row * column->numbers.row_stride];
    if (!column->codes) return matrix_at(&column->numbers, row, 0);
    return column->codes[row] < 0 ? __builtin_nan("") : (double)column->codes[row];
}

/* Whether each cell of `next` lies right after that of `column`, so that a row of both is one read.
 */
static inline bool column_adjoins(const Column *column, const Column *next) {
    const planted_matrix *a = &column->numbers, *b = &next->numbers;
    return !column->codes && !next->codes && a->type == b->type && a->row_stride == b->row_stride &&
           (uintptr_t)b->data - (uintptr_t)a->data == (a->type == PLANTED_FLOAT32 ? 4 : 8);
}

/* Loops over a table take this many rows at a time, so that they stay in cache from one column to
 * the next. */
enum { BLOCK_ROWS = 32 };

/* A row of `count` columns, of which each adjoins the next. */
static inline void columns_read(const Column *first, int64_t count, int64_t row, double *out) {
    const int64_t at = row * first->numbers.row_stride;
    if (count == 1)
        *out = column_cell(first, row);
    else if (first->doubles)
        COPY(out, first->doubles + at, count);
    else
        widen(out, (const float *)first->numbers.data + at, count);
}

typedef struct {
    char text[64];
} RowName;

/* As in "row 8 (line 9)". */
RowName table_row_name(const planted_table *table, int64_t row);

/* The number that a text cell holds, or NaN. With `is_limit`, a detection limit counts too: <0.4
 * gives half of it, and >100 the limit. */
double level_number(const char *text, bool *is_limit);

/* Catches a numeric column with a few words in it. Fails, and points to the first word, if some of
 * a text column's cells are not numbers, but fewer than `share` of them. */
planted_status column_refuse_words(const planted_table *table, const Column *column, double share,
                                   planted_error *error);

/* Prefers the exact name, and then one that differs only in letter case or spacing. Failing that,
 * the message lists the names that there are. */
planted_status table_find(const planted_table *table, const char *name, const Column **column,
                          planted_error *error);

/* Sets `listed` for each column in a list with commas between the names, which may be NULL. A list
 * that is itself a column's name is not split. */
planted_status table_find_listed(const planted_table *table, const char *list, bool *listed,
                                 Arena *scratch, planted_error *error);

#endif
