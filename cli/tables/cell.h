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
static inline char *cell_trim(char *text, size_t length) {
    char *end = text + length;
    while (text < end && (*text == ' ' || *text == '\t' ||
                          (text[0] == '\xC2' && end - text > 1 && text[1] == '\xA0')))
        text += *text == '\xC2' ? 2 : 1;
    while (end > text && (end[-1] == ' ' || end[-1] == '\t' ||
                          (end[-1] == '\xA0' && end - 1 > text && end[-2] == '\xC2')))
        end -= end[-1] == '\xA0' ? 2 : 1;
    *end = 0;
    return text;
}

/* Reads trimmed text, which has SLACK after it. Numbers may carry thousands separators, a currency
 * sign or a percent sign. */
Cell cell_read(const char *text);

/* A detection limit, such as <0.4. */
bool cell_is_limit(const char *word);

/* Words such as "None" or "?", which mean missing among numbers but may be a level among words. */
bool cell_may_be_missing(const char *word);

#endif
