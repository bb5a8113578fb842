/* A column that is mostly empty costs its own place, and not most of the rows. */
#ifndef PLANTED_TABLE_SPARSE_COLUMNS_H
#define PLANTED_TABLE_SPARSE_COLUMNS_H

#include "table/columns.h"

/* `gaps` and `counts` are the missing cells of each row and of each column, and are kept so. */
planted_status set_aside_sparse_columns(const Job *job, const Design *design, Use *uses,
                                        int32_t *gaps, double *counts);

#endif
