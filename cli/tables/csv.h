/* Reads a CSV file, as people and programs save it. */
#ifndef PLANTED_CLI_TABLES_CSV_H
#define PLANTED_CLI_TABLES_CSV_H

#include "tables/sheet.h"

typedef enum { HEADER_IF_EVIDENT, HEADER_PRESENT, HEADER_ABSENT } HeaderRule;

typedef struct {
    const char *encoding; /* NULL for UTF-8 */
    const char *missing;  /* further marks and codes, with commas between them; or NULL */
    char decimal;         /* 0 to go by the numbers */
    char separator;       /* 0 to go by the first lines; otherwise every line is a row */
    HeaderRule header;
    bool keep_empty_rows;
} CsvOptions;

planted_status csv_read(const char *path, CsvOptions options, Sheet *sheet);

#endif
