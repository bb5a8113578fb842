/* Named columns of numbers or text, all of one length. The table copies names and levels, and
 * borrows the cells, which must outlive it. */
#ifndef PLANTED_TABLE_H
#define PLANTED_TABLE_H

#include "planted/core.h"

PLANTED_BEGIN_DECLARATIONS

typedef struct planted_table planted_table;

PLANTED_API planted_status planted_table_create(int64_t rows, planted_table **table,
                                                planted_error *error);

/* Adds each column of `values`; NaN marks a missing cell. Where `names` or an entry of it is NULL,
 * a column is called x1, x2, ... by its position in the table. Names are UTF-8. */
PLANTED_API planted_status planted_table_add_numbers(planted_table *table, const char *const *names,
                                                     const planted_matrix *values,
                                                     planted_error *error);

/* Adds a column whose cell i is levels[codes[i]], or is missing where the code is negative. */
PLANTED_API planted_status planted_table_add_text(planted_table *table, const char *name,
                                                  const int32_t *codes, const char *const *levels,
                                                  int32_t level_count, planted_error *error);

/* The same, but the levels keep their order, so that the first is the baseline. */
PLANTED_API planted_status planted_table_add_factor(planted_table *table, const char *name,
                                                    const int32_t *codes, const char *const *levels,
                                                    int32_t level_count, planted_error *error);

/* Lets messages name each row's line in the file that it came from. `lines` is borrowed. */
PLANTED_API void planted_table_set_lines(planted_table *table, const int64_t *lines);

PLANTED_API void planted_table_free(planted_table *table);

/* A usual code for a missing value, such as -999, that stands apart from the matrix's other cells;
 * or NaN. A table fit looks for these itself. Other jobs take only NaN as missing. */
PLANTED_API double planted_missing_code(const planted_matrix *matrix);

PLANTED_END_DECLARATIONS

#endif
