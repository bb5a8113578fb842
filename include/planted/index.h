/* Single-index regression: y = link(x . theta) + noise, on a table. */
#ifndef PLANTED_INDEX_H
#define PLANTED_INDEX_H

#include "planted/options.h"
#include "planted/result.h"
#include "planted/table.h"

PLANTED_BEGIN_DECLARATIONS

/* Explains the column named by the option "target" with the others. Gives the unit vector
 * "direction", in the order of the texts "columns", and the report. */
PLANTED_API planted_options *planted_index_options_create(void);
PLANTED_API planted_status planted_index_fit(const planted_table *table,
                                             const planted_options *options,
                                             planted_result **result, planted_error *error);

/* Gives the matrix "data", whose last column holds the labels, and the vector "truth". */
PLANTED_API planted_options *planted_index_simulate_options_create(void);
PLANTED_API planted_status planted_index_simulate(const planted_options *options,
                                                  planted_result **result, planted_error *error);

PLANTED_END_DECLARATIONS

#endif
