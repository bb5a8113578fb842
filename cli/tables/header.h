/* Whether a table's first line names its columns. */
#ifndef PLANTED_CLI_TABLES_HEADER_H
#define PLANTED_CLI_TABLES_HEADER_H

#include "tables/records.h"
#include "tables/sheet.h"

/* Words, or the 0, 1, 2, ... that pandas writes in their place. */
bool looks_like_names(const Sheet *sheet, const Record *record);

/* Whether its numbers only rise or only fall, as wavelengths do. */
bool may_be_axis(const Record *record);

/* Whether the first row does so, and the other rows are nothing like it. */
bool first_row_is_axis(const Sheet *sheet);

/* Whether the numbers only rise or only fall, in steps of a slowly changing size. */
bool is_smooth_axis(planted_matrix row);

typedef enum { FIRST_AS_READ, FIRST_IS_DATA, FIRST_IN_DOUBT } FirstLine;

/* A second look, now that the columns show which of them hold words. */
FirstLine judge_first_line(const Sheet *sheet);

/* For rows with one more field than the header: refuses them unless the first can be R's row
 * names. */
planted_status check_row_names(const Sheet *sheet, bool are_quoted);

#endif
