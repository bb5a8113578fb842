/* Results that several jobs need, kept under names that spell out all that they depend on. */
#ifndef PLANTED_BASE_MEMO_H
#define PLANTED_BASE_MEMO_H

#include "base/arena.h"

typedef struct MemoEntry MemoEntry;

/* It starts as zeros and ends with its arena. Threads may share it. */
typedef struct {
    Arena arena;
    const MemoEntry *newest;
    int count;
} Memo;

/* A search of this many names takes a small part of the quickest job. Later results are not kept.
 */
enum { MEMO_ENTRIES_MAX = 1024 };

/* Copies out the result of this name, if there is one. In both calls the memo may be NULL. */
bool memo_recall(Memo *memo, const char *name, void *result, size_t size);
planted_status memo_keep(Memo *memo, const char *name, const void *result, size_t size,
                         planted_error *error);

#endif
