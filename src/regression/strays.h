/* Cells that look like typing errors or sentinel codes. Their rows are named and left out. */
#ifndef PLANTED_REGRESSION_STRAYS_H
#define PLANTED_REGRESSION_STRAYS_H

#include "table/design.h"
#include "regression/estimate.h"

/* Values outside [low, high] lie far beyond all the others. */
typedef struct {
    double low, high, middle;
} Fence;

Fence fence_around(const double *values, int64_t stride, int64_t count);

void report_stray(const Job *job, const Design *design, const Column *column, int64_t table_row,
                  const char *why);

/* Drops the rows whose inputs are stray. */
planted_status drop_stray_inputs(const Job *job, Design *design);

/* Clears `kept` for the few rows that the fit misses by far more than it does their neighbours. */
planted_status flag_stray_responses(const Frame *frame, const Estimate *estimate, bool *kept,
                                    int64_t *count);

#endif
