/* Cells and rows that hold no measurement: NaN, wild cells, and rows of one fill value. */
#ifndef PLANTED_SPIKE_DATA_FLAWS_H
#define PLANTED_SPIKE_DATA_FLAWS_H

#include "spike/data/matrix.h"

enum { FLAWS_LISTED_MAX = 1000 };

/* Counts over all processes. The lists give the first FLAWS_LISTED_MAX, and count from 1. */
typedef struct {
    int64_t missing_cells, wild_cells, dropped_rows;
    double *wild_list; /* pairs of row and column */
    double *dropped_list;
    double typical_level; /* a robust standard deviation of a cell, in the user's units */
} Flaws;

static inline bool flaws_exist(const Flaws *flaws) {
    return flaws->missing_cells + flaws->wild_cells + flaws->dropped_rows > 0;
}

/* Marks as missing each NaN, and unless `keep_outliers` each wild cell, and drops the rows without
 * data. It refuses infinities. `what` names the matrix in messages. */
planted_status find_flaws(const Job *job, DataMatrix *data, bool keep_outliers, const char *what,
                          Flaws *flaws);

/* Says what was left out. */
void warn_of_flaws(const Job *job, const Flaws *flaws, const char *what);

#endif
