/* Cells that look like typing errors or sentinel codes. Their rows are named and left out. */
#ifndef PLANTED_REGRESSION_STRAYS_H
#define PLANTED_REGRESSION_STRAYS_H

#include "regression/search/estimate.h"
#include "table/design.h"

/* Values outside [low, high] lie far beyond all the others. */
typedef struct {
    double low, high, middle;
} Fence;

Fence fence_around(const double *values, int64_t stride, int64_t count);

void report_stray(const Job *job, const Design *design, const Column *column, int64_t table_row,
                  const char *why);

/* Drops the rows whose inputs are stray. */
planted_status drop_stray_inputs(const Job *job, Design *design);

/* Clears `kept` for the few rows that the fit residuals by far more than it does their neighbours.
 */
planted_status flag_stray_responses(const Dataset *dataset, const Estimate *estimate, bool *kept,
                                    int64_t *count);

#endif
