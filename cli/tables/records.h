/* Cuts delimited text into records of trimmed fields. */
#ifndef PLANTED_CLI_TABLES_RECORDS_H
#define PLANTED_CLI_TABLES_RECORDS_H

#include "tables/text.h"

typedef struct {
    char **fields;
    int64_t count, filled; /* fields, and those that are not empty */
    int64_t line;          /* where the record starts in the file */
    bool starts_quoted;
} Record;

typedef planted_status (*RecordHandler)(void *context, const Record *record);

/* Quoting follows RFC 4180, but a quote inside a field, or one that no separator follows, stands
 * for itself. With a space as the separator, runs of spaces count as one. */
planted_status records_read(Text text, char separator, RecordHandler handle, void *context);

#endif
