/* Numbers that are codes for levels. */
#ifndef PLANTED_TABLE_FACTORS_H
#define PLANTED_TABLE_FACTORS_H

#include "base/job.h"
#include "table/table.h"

/* The same column as a factor. Numbers become levels, in ascending order. */
planted_status as_factor(const Job *job, const planted_table *table, const Column *column,
                         Column *factor);

/* Makes a factor of each column in a list, which may be NULL. */
planted_status declare_factors(const Job *job, const char *list, planted_table *view);

/* Level k becomes number places[k] of `count`, or missing if that is -1. */
planted_status recode_levels(const Job *job, const planted_table *table, const int32_t *places,
                             int32_t count, Column *column);

/* Joins the levels that differ only in letter case or Unicode form, with a warning. */
planted_status merge_spellings(const Job *job, const planted_table *table, Column *column);

#endif
