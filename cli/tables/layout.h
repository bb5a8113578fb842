/* How a table sits in its file, judged from the first lines. */
#ifndef PLANTED_CLI_TABLES_LAYOUT_H
#define PLANTED_CLI_TABLES_LAYOUT_H

#include "tables/records.h"

typedef struct {
    char separator;
    size_t start;       /* the bytes of comments that need not be read */
    int64_t start_line; /* how many lines they hold */
    int64_t first_line; /* of the header or the data, below any title; counted from `start` */
    int64_t width;      /* fields in most records */
    bool ends_empty;    /* whether most records end in an empty field */
} Layout;

Layout find_layout(Text text);

#endif
