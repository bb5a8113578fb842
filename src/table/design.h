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
    int64_t linear_width; /* so many of the first terms lie outside the index */
    double *x, *y;        /* x is rows x width */
    int64_t *table_rows;  /* where each row came from */
    Term *terms;
    const Column *target;
    int32_t success_level;                   /* the level of a text target that counts as 1 */
    const Column *weights, *offset, *groups; /* each may be NULL; the last is a factor */
    /* Each of the table's columns' place among the numbers that were offered to the index, whether
     * or not they were then set aside; or -1. */
    int64_t *places, place_count;
} Design;

/* Names of columns, and lists with commas between them. Only the target must be given. */
typedef struct {
    const char *target, *columns, *ignore, *linear, *factors, *weights, *offset, *groups;
    const char *missing; /* marks and codes */
    bool seeks_codes;
} DesignRequest;

planted_status design_build(const Job *job, const planted_table *table,
                            const DesignRequest *request, Design *design);

/* Fails if there are too many terms, or none for the index. */
planted_status design_check_width(const Job *job, const Design *design);

/* Reports a column as unused, with the reason. */
void design_set_aside(const Job *job, const char *name, const char *reason);

/* Reads x, y and the terms' ranges afresh from the table. */
planted_status design_fill(const Job *job, Design *design);

/* Drops the rows whose flag is false, and fills the design again if there are any. */
planted_status design_keep_rows(const Job *job, Design *design, const bool *kept);

/* Drops the terms whose flag is false. */
void design_keep_terms(Design *design, const bool *kept);

static inline double term_value(const Term *term, int64_t table_row) {
    double cell = column_cell(term->column, table_row);
    return term->level < 0 ? cell : cell == term->level;
}

static inline int64_t term_place(const Design *design, const Term *term) {
    return design->places[term->column - design->table->columns];
}

/* The term after the last that comes from the same column as `first`. */
static inline int64_t column_end(const Design *design, int64_t first) {
    int64_t end = first + 1;
    while (end < design->width && design->terms[end].column == design->terms[first].column)
        end++;
    return end;
}

/* Whether the term takes only its lowest and its highest value. */
bool term_is_binary(const Design *design, const Term *term);

#endif
