/* Columns of numbers that stand among a matrix's channels, and are none: an axis, a label or a
 * response. */
#ifndef PLANTED_CLI_TABLES_STRANGERS_H
#define PLANTED_CLI_TABLES_STRANGERS_H

#include "numbers.h"

/* Whether the first column is wavelengths, times or the like. */
bool starts_with_axis(const Numbers *numbers);

/* Clears their flags, with a warning. It refuses a matrix that has a sample in each column. */
planted_status set_aside_strangers(const char *path, const Numbers *numbers, bool *kept);

/* Says that a column is set aside. After the first few it says nothing. */
void warn_of_column(const char *path, const Numbers *numbers, int64_t column, const char *reason);

#endif
