/* Numbers that are codes for levels. */
#ifndef PLANTED_TABLE_FACTORS_H
#define PLANTED_TABLE_FACTORS_H

#include "base/job.h"
#include "table/table.h"

/* The same column as a factor. Numbers become levels, in ascending order. */
planted_status as_factor(const Job *job, const planted_table *table, const Column *column,
                         Column *factor);

/* Replaces `*table` by a view of it in which the listed columns are factors. */
planted_status declare_factors(const Job *job, const char *list, const planted_table **table);

#endif
