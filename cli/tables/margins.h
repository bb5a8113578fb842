/* The rows around a table's data: units, totals, notes and repeated headers. */
#ifndef PLANTED_CLI_TABLES_MARGINS_H
#define PLANTED_CLI_TABLES_MARGINS_H

#include "tables/sheet.h"

/* What the file shows of a row, and its cells do not. */
typedef struct {
    int32_t odd_fields; /* how many it has, if that is not the table's number; or else 0 */
    bool follows_gap, repeats_header;
} RowForm;

/* Drops them with a warning, unless every row `is_data`. It refuses what is then left of a second
 * table, or of rows with the wrong number of fields. `keeps_empty` spares rows of missing values.
 */
planted_status trim_margins(Sheet *sheet, const RowForm *forms, bool is_data, bool keeps_empty);

#endif
