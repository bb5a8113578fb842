/* The columns of a matrix that --columns and --ignore name. */
#ifndef PLANTED_CLI_TABLES_SELECTION_H
#define PLANTED_CLI_TABLES_SELECTION_H

#include "numbers.h"

typedef struct {
    const char *columns, *ignore; /* each may be NULL */
} Selection;

/* A list has names, numbers from 1, and ranges FIRST:LAST of either, with commas between them.
 * Under a header of numbers, a range is of their values. */
planted_status select_columns(const Numbers *numbers, Selection selection, bool *kept);

#endif
