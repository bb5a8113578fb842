/* The screen for cells that look like typing errors or codes for a missing value. */
#ifndef PLANTED_REGRESSION_OUTLIERS_OUTLIERS_H
#define PLANTED_REGRESSION_OUTLIERS_OUTLIERS_H

#include "regression/search/estimate.h"
#include "table/design.h"

typedef struct {
    const Job *job;
    int64_t count; /* of the cells reported so far */
} OutlierLog;

/* Names the cell in the result, and in a warning if it is one of the first few. */
void report_outlier(OutlierLog *log, const Design *design, const Column *column, int64_t table_row,
                    const char *why);

/* Drops and reports the rows with an input beyond its column's fence. */
planted_status drop_outlying_inputs(OutlierLog *log, Design *design);

/* Sets `outlying` for the few rows whose residuals are far larger than those at a similar index.
 * For least squares only. */
planted_status flag_outlying_responses(const Dataset *dataset, const Estimate *estimate,
                                       bool *outlying);

#endif
