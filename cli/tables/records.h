/* Cuts delimited text into records of trimmed fields. */
#ifndef PLANTED_CLI_TABLES_RECORDS_H
#define PLANTED_CLI_TABLES_RECORDS_H

#include "support.h"

/* Texts and fields are read eight bytes at a time, so this many more follow each one's end. */
enum { SLACK = 8 };

typedef struct {
    const char *data;
    size_t size;
} Text;

typedef struct {
    char **fields;
    int64_t count, filled; /* fields, and those that are not empty */
    int64_t line;          /* where the record starts in the file */
} Record;

typedef planted_status (*RecordHandler)(void *context, const Record *record);

/* Reads a file into kept UTF-8, from `encoding` if that is not NULL. */
planted_status text_load(const char *path, const char *encoding, Text *text);

/* Quoting follows RFC 4180, but a quote inside a field, or one that no separator follows, stands
 * for itself. With a space as the separator, runs of spaces count as one. */
planted_status records_read(Text text, char separator, RecordHandler handle, void *context);

#endif
