/* Sums of products over a table's rows, taken in float32 and on the job's threads. */
#ifndef PLANTED_REGRESSION_DATA_GRAM_H
#define PLANTED_REGRESSION_DATA_GRAM_H

#include "base/stripes.h"

/* So many rows are summed in float32 before they join a sum of doubles. */
enum { FLOAT_ROWS = 1024 };

static inline Stripes cut_gram_stripes(const Job *job, int64_t rows, int64_t width) {
    return cut_stripes(job, rows, FLOAT_ROWS, gram_row_cost(width));
}

typedef struct {
    Stripes stripes; /* from `cut_gram_stripes` */
    int64_t width, tile_rows;
    /* Writes a tile of A's rows, and returns the same rows of B. */
    const float *(*load)(void *context, Stripe tile, float *a);
    void *context;
} Gram;

/* out = A'B, which must be symmetric. The stage may be NULL. */
planted_status gram_sum(const Gram *gram, const char *stage, double *out);

#endif
