/* A whole text file, in memory. */
#ifndef PLANTED_CLI_TABLES_TEXT_H
#define PLANTED_CLI_TABLES_TEXT_H

#include "support.h"

/* Texts and fields are read eight bytes at a time, so this many more follow each one's end. */
enum { SLACK = 8 };

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct {
    const char *data;
    size_t size;
} Text;

/* Gives kept UTF-8, from `encoding` if that is not NULL. The path - is standard input, and a file
 * that ends in .gz is unpacked. */
planted_status text_load(const char *path, const char *encoding, Text *text);

#endif
