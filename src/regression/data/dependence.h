/* Rows that are not independent, although the user named no groups. */
#ifndef PLANTED_REGRESSION_DATA_DEPENDENCE_H
#define PLANTED_REGRESSION_DATA_DEPENDENCE_H

#include "regression/data/sample.h"

/* If rows repeat each other's inputs, and not by chance, each set of them becomes a group. Sets
 * `repeats` to the rows that repeat an earlier one in that case, and otherwise to 0. */
planted_status group_repeats(Dataset *dataset, int64_t *repeats);

/* The correlation of each residual with the next row's in another group, or 0 unless it is clear.
 */
double serial_correlation(const Response *response, const double *residuals);

/* How many runs of neighbouring rows are long enough to be all but independent. */
int64_t runs_for(int64_t rows, double correlation);

/* Makes each of so many runs a group. */
planted_status group_runs(Dataset *dataset, int64_t runs);

#endif
