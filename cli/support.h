/* Errors and memory for the command line. Whatever is kept lives until the command ends. */
#ifndef PLANTED_CLI_SUPPORT_H
#define PLANTED_CLI_SUPPORT_H

#include "planted/planted.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* The one error of this run, which `main` prints. */
extern planted_error failure;

void describe_failure(const char *format, ...) PRINTF_LIKE(1);
#define FAIL(status, ...) (describe_failure(__VA_ARGS__), (status))
#define WRONG_CALL(...) FAIL(PLANTED_BAD_CALL, __VA_ARGS__)
#define WRONG_DATA(...) FAIL(PLANTED_BAD_DATA, __VA_ARGS__)

/* Puts the file's name before the message of a failure that its content caused. */
planted_status blame(const char *path, planted_status status);

/* What a reader did that the user should know. The report repeats these among its warnings. */
void warn(const char *format, ...) PRINTF_LIKE(1);
extern const char **reading_warnings;
extern int64_t reading_warning_count;

#define TRY(call)                              \
    do {                                       \
        planted_status tried = (call);         \
        if (tried != PLANTED_OK) return tried; \
    } while (0)

/* Ends the process if `memory` is NULL, after a call of `before_giving_up`, if that is set. */
extern void (*before_giving_up)(void);
void *must(void *memory) __attribute__((returns_nonnull));

typedef enum {
    KEPT_MEMORY,
    KEPT_ARRAY,
    KEPT_MODEL,
    KEPT_OPTIONS,
    KEPT_PRIOR,
    KEPT_RECOVERY,
    KEPT_RESULT,
    KEPT_TABLE
} Kept;
void *keep(Kept kind, void *object) __attribute__((returns_nonnull));
/* Frees kept memory early. */
void release(const void *memory);
void release_all(void);

void *take(int64_t count, size_t size) __attribute__((returns_nonnull));
#define TAKE(type, count) ((type *)take(count, sizeof(type)))

char *formatted(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

void *resized(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
/* Makes room for entry number `count` of a malloc'ed array that grows one entry at a time. */
static inline void *grown(void *array, int64_t count, size_t size) {
    const bool is_full = (count & (count - 1)) == 0; /* capacities are powers of two */
    return is_full ? resized(array, count ? 2 * (size_t)count : 1, size) : array;
}

static inline int64_t least_of(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline bool same(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

/* Whether `word` is in a list such as "a|b|c", whatever its letter case. */
bool listed(const char *list, const char *word);

/* Whether the text ends in one of a list such as ".a|.b.c", whatever its letter case. */
bool ends_in(const char *list, const char *text);

/* From the last dot of a path on, or "". */
const char *ending_of(const char *path);

#endif
