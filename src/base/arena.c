#include "base/arena.h"

#include "base/poison.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

struct ArenaBlock {
    ArenaBlock *older;
};

void *arena_take(Arena *arena, int64_t count, size_t size) {
    ArenaBlock *block = NULL;
    size_t bytes = 0, alignment = CACHE_LINE;
    if (count >= 0 && !__builtin_mul_overflow((size_t)count, size, &bytes) &&
        bytes < SIZE_MAX / 4) {
        if (bytes >= HUGE_PAGE) alignment = HUGE_PAGE;
        block = calloc(1, sizeof *block + alignment + bytes);
    }
    if (!block) {
        arena->exhausted = true;
        return NULL;
    }
    block->older = arena->newest;
    arena->newest = block;
    char *start = (char *)(block + 1);
    start += -(uintptr_t)start & (alignment - 1);
    /* Faulting in small pages would cost more than the arithmetic on most large blocks. */
    if (alignment == HUGE_PAGE) madvise(start, bytes, MADV_HUGEPAGE);
    POISON(block + 1, (size_t)(start - (char *)(block + 1)));
    POISON(start + bytes, alignment - (size_t)(start - (char *)(block + 1)));
    return start;
}

void *arena_copy(Arena *arena, const void *source, int64_t count, size_t size) {
    void *copy = arena_take(arena, count, size);
    if (copy && count > 0) memcpy(copy, source, (size_t)count * size);
    return copy;
}

char *arena_vprint(Arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = NEW(arena, char, size);
    if (text) vsnprintf(text, (size_t)size, format, arguments);
    return text;
}

char *arena_print(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprint(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_rewind(Arena *arena, const ArenaBlock *mark) {
    while (arena->newest != mark) {
        ArenaBlock *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}

void arena_release(Arena *arena) {
    arena_rewind(arena, NULL);
}

void *handle_create(size_t size) {
    return calloc(1, size);
}

void handle_free(void *handle) {
    if (handle) arena_release(handle);
    free(handle);
}
