/* Walks a streamed matrix while keeping only a window of its rows in the process's memory. On any
 * other matrix it does nothing. */
#ifndef PLANTED_BASE_PAGER_H
#define PLANTED_BASE_PAGER_H

#include "planted/core.h"

#include <stdbool.h>

typedef struct {
    const planted_matrix *matrix;
    int64_t first, end; /* the rows held */
    bool is_checked, may_release;
} Pager;

/* The rows that a window holds. */
int64_t pager_rows(const planted_matrix *matrix);
/* Call it before reading rows [first, first + count), and `pager_leave` after the last. */
void pager_visit(Pager *pager, int64_t first, int64_t count);
void pager_leave(Pager *pager);

#endif
