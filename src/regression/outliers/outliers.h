/* The screen for cells that look like typing errors or codes for a missing value. Such a cell is
 * isolated, and nothing else in its row explains it. */
#ifndef PLANTED_REGRESSION_OUTLIERS_OUTLIERS_H
#define PLANTED_REGRESSION_OUTLIERS_OUTLIERS_H

#include "regression/outliers/fence.h"
#include "table/design.h"

typedef struct {
    const Job *job;
    int64_t count; /* of the cells reported so far */
} OutlierLog;

/* Names the cell in the result, and in a warning if it is one of the first few. */
void report_outlier(OutlierLog *log, const Design *design, const Column *column, int64_t table_row,
                    const char *why);

/* Drops and reports the rows with an isolated input, unless their responses are extreme too. */
planted_status drop_outlying_inputs(OutlierLog *log, Design *design);

/* Clears `inside` for the rows with an isolated response, unless an input sets them apart too. */
planted_status fence_responses(const Job *job, const Design *design, bool *inside, Fence *fence);

/* The same for residuals of least squares, if they are also large enough to harm the fit. */
planted_status fence_residuals(const Job *job, const Design *design, const double *residuals,
                               bool *inside);

#endif
