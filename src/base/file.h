/* Reading and writing whole files, and the buffers that callers use in their place. */
#ifndef PLANTED_BASE_FILE_H
#define PLANTED_BASE_FILE_H

#include "base/arena.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const unsigned char *data;
    int64_t size;
} Bytes;

static inline bool bytes_start_with(Bytes bytes, const char *prefix, int64_t length) {
    return bytes.size >= length && memcmp(bytes.data, prefix, (size_t)length) == 0;
}

/* Messages do not name the file: the caller adds that once. */
planted_status file_map(const char *path, Bytes *bytes, planted_error *error);
void file_unmap(Bytes *bytes);

/* Checks a caller's buffer. Like a file, it may not be empty. */
planted_status buffer_borrow(const void *data, int64_t size, Bytes *bytes, planted_error *error);

/* A writer need not check its writes: the file's error flag is tested afterwards. */
typedef void (*FileWriter)(FILE *file, const void *content);

/* Writes through a draft, so that a failure leaves an existing file as it was. */
planted_status file_replace(const char *path, FileWriter write, const void *content,
                            planted_error *error);

/* A file to replace, or a caller's buffer to fill. */
typedef struct {
    const char *path;
    void *buffer; /* NULL to measure only */
    int64_t capacity;
    int64_t *size; /* gets the bytes needed; NULL for a file */
} Destination;

/* Checks the arguments of a public `_to_bytes` function. */
planted_status buffer_destination(void *buffer, int64_t capacity, int64_t *size,
                                  Destination *destination, planted_error *error);

planted_status destination_write(Destination destination, FileWriter write, const void *content,
                                 planted_error *error);

#endif
