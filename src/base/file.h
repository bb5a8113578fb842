/* Reading a whole file in place, and replacing one safely. */
#ifndef PLANTED_BASE_FILE_H
#define PLANTED_BASE_FILE_H

#include "base/arena.h"

#include <stdio.h>

typedef struct {
    const unsigned char *data;
    int64_t size;
} Bytes;

/* Messages do not name the file: the caller adds that once. */
planted_status file_map(const char *path, Bytes *bytes, planted_error *error);
void file_unmap(Bytes *bytes);

/* Stream errors need no checking in a writer: `file_replace` looks at the end. */
typedef void (*FileWriter)(FILE *stream, const void *content);

/* Writes beside `path` and renames, so that a failure leaves an existing file as it was. */
planted_status file_replace(const char *path, FileWriter write, const void *content,
                            planted_error *error);

#endif
