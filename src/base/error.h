/* Filling in an error, and passing a failure up. */
#ifndef PLANTED_BASE_ERROR_H
#define PLANTED_BASE_ERROR_H

#include "base/spelling.h"

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

void error_write(planted_error *error, const char *format, ...) PRINTF_LIKE(2);

/* Puts "context: " before the message of a failure, and returns the status unchanged. */
planted_status error_context(planted_status status, planted_error *error, const char *context);

/* A macro, so that compilers and analysers see which status comes back. */
#define FAIL(error, status, ...) (error_write(error, __VA_ARGS__), (status))
#define BAD_CALL(error, ...) FAIL(error, PLANTED_BAD_CALL, __VA_ARGS__)
#define BAD_DATA(error, ...) FAIL(error, PLANTED_BAD_DATA, __VA_ARGS__)
#define NO_MEMORY(error) FAIL(error, PLANTED_NO_MEMORY, "out of memory")

/* An early return leaks nothing, because memory belongs to arenas. */
#define TRY(call)                              \
    do {                                       \
        planted_status tried = (call);         \
        if (tried != PLANTED_OK) return tried; \
    } while (0)

#endif
