/* From a user's table to numbers that can be fitted. Every choice made on the way is reported. */
#ifndef PLANTED_TABLE_DESIGN_H
#define PLANTED_TABLE_DESIGN_H

#include "base/job.h"
#include "table/table.h"

/* A column of the design: a numeric column, or the indicator of one level of a factor. */
typedef struct {
    const char *name;
    const Column *column;
    int32_t level;    /* -1 for a numeric column */
    double low, high; /* its range in the design's rows */
} Term;

typedef struct {
    const planted_table *table;
    int64_t rows, width;
    double *x, *y;       /* x is rows x width */
    int64_t *table_rows; /* where each row came from */
    Term *terms;
    const Column *target;
    int32_t success_level; /* the level of a text target that counts as 1 */
} Design;

/* Names of columns; the two lists have commas between them, and may be NULL. */
typedef struct {
    const char *target, *columns, *ignore;
} DesignRequest;

planted_status design_build(const Job *job, const planted_table *table,
                            const DesignRequest *request, Design *design);

/* Reports a column as unused, with the reason. */
void design_set_aside(const Job *job, const char *name, const char *reason);

/* Reads x, y and the terms' ranges afresh from the table. */
void design_fill(Design *design);

/* Drops the rows whose flag is false, and fills the design again if there are any. */
void design_keep_rows(Design *design, const bool *kept);

/* Drops the terms whose flag is false. */
void design_keep_terms(Design *design, const bool *kept);

static inline double term_value(const Term *term, int64_t table_row) {
    double cell = column_cell(term->column, table_row);
    return term->level < 0 ? cell : cell == term->level;
}

#endif
