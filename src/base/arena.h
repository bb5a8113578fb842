/* Memory that is released all at once. A failed allocation is remembered, so that a function can
 * take all that it needs and check once. */
#ifndef PLANTED_BASE_ARENA_H
#define PLANTED_BASE_ARENA_H

#include "base/error.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    ArenaBlock *newest;
    bool exhausted;
} Arena;

/* Zeroed, and aligned to a cache line. NULL on failure. */
void *arena_take(Arena *arena, int64_t count, size_t size) __attribute__((malloc));
void *arena_copy(Arena *arena, const void *source, int64_t count, size_t size);
char *arena_print(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_vprint(Arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

#define NEW(arena, type, count) ((type *)arena_take(arena, count, sizeof(type)))
#define CLONE(arena, type, source, count) ((type *)arena_copy(arena, source, count, sizeof(type)))

static inline planted_status arena_check(const Arena *arena, planted_error *error) {
    return arena->exhausted ? NO_MEMORY(error) : PLANTED_OK;
}

/* Releases what was taken since `arena->newest` was `mark`. */
void arena_rewind(Arena *arena, const ArenaBlock *mark);
void arena_release(Arena *arena);

/* A zeroed handle whose first member is the Arena that owns it and all its parts. */
void *handle_create(size_t size);
void handle_free(void *handle);

#endif
