/* A sheet's columns as the library takes them. */
#ifndef PLANTED_CLI_TABLES_VIEWS_H
#define PLANTED_CLI_TABLES_VIEWS_H

#include "tables/sheet.h"

/* A number for each cell of a column, equal where the cells are; NaN where one is missing. */
double *sheet_labels(const Sheet *sheet, int64_t column);

planted_status sheet_table(const Sheet *sheet, planted_table **table);

#endif
