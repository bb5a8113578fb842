/* Which of a table's columns a fit uses. */
#ifndef PLANTED_TABLE_COLUMNS_H
#define PLANTED_TABLE_COLUMNS_H

#include "table/design.h"

/* A CHOSEN or LINEAR column was named by the user, so its numbers are never taken for an
 * identifier. An AUXILIARY one holds the weights, the offset or the groups, and has no term. */
typedef enum { UNUSED, USED, CHOSEN, LINEAR, AUXILIARY } Use;

/* Finds the target and the auxiliary columns, sets a use for each column, cleans those of the view
 * that are used, and reports those that are set aside. The target's use is UNUSED. */
planted_status choose_columns(const Job *job, const DesignRequest *request, planted_table *view,
                              Design *design, Use *uses);

/* A model finds its columns by name, so a used one may not share its name. */
planted_status refuse_duplicate_names(const Job *job, const planted_table *table, const Use *uses);

#endif
