/* What a table's cells mean, where that is not what they say: marks and codes for a missing value,
 * detection limits, and levels that are spelt in several ways. The user's table stays as it is. */
#ifndef PLANTED_TABLE_CLEANING_H
#define PLANTED_TABLE_CLEANING_H

#include "base/job.h"
#include "table/table.h"

/* A copy whose columns may be replaced, and in which each cell that equals one of `marks` is
 * missing. Those have commas between them, and may be NULL. */
planted_status table_view(const Job *job, const planted_table *table, const char *marks,
                          planted_table **view);

/* Cleans the columns whose flag is set, and says what it did. */
planted_status clean_columns(const Job *job, planted_table *view, const bool *needed,
                             bool seeks_codes);

#endif
