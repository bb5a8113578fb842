/* What one cell of a table holds. */
#ifndef PLANTED_CLI_TABLES_CELL_H
#define PLANTED_CLI_TABLES_CELL_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { CELL_MISSING, CELL_NUMBER, CELL_WORD } CellKind;

typedef struct {
    CellKind kind;
    double value;
    char mark;      /* the decimal mark that the number needs, '.' or ',', or 0 if either will do */
    bool ambiguous; /* like 1,234: under the other mark it is a thousand times larger */
} Cell;

/* Takes spaces, the non-breaking one included, off both ends. */
char *cell_trim(char *text, size_t length);

/* Reads trimmed text. Numbers may carry thousands separators, a currency sign or a percent sign. */
Cell cell_read(const char *text);

/* Words such as "None" or "?", which mean missing among numbers but may be a level among words. */
bool cell_may_be_missing(const char *word);

#endif
