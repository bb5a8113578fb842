/* Which of a table's rows a fit uses. */
#ifndef PLANTED_TABLE_ROWS_H
#define PLANTED_TABLE_ROWS_H

#include "table/columns.h"

/* Sets the design's rows to those with no value missing from the target or a used column, and
 * reports what is missing. */
planted_status choose_rows(const Job *job, const planted_table *table, Use *uses, Design *design);

#endif
