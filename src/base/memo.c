#include "base/memo.h"

#include <string.h>

struct MemoEntry {
    const MemoEntry *older;
    const char *name;
    const void *result;
};

bool memo_recall(Memo *memo, const char *name, void *result, size_t size) {
    const MemoEntry *entry = NULL;
    if (!memo) return false;
#pragma omp critical(planted_memo)
    entry = memo->newest;
    while (entry && strcmp(entry->name, name) != 0)
        entry = entry->older;
    if (entry) memcpy(result, entry->result, size);
    return entry;
}

static planted_status add_entry(Memo *memo, const char *name, const void *result, size_t size,
                                planted_error *error) {
    if (memo->count == MEMO_ENTRIES_MAX) return PLANTED_OK;
    const MemoEntry entry = {memo->newest, arena_print(&memo->arena, "%s", name),
                             arena_copy(&memo->arena, result, 1, size)},
                    *kept = CLONE(&memo->arena, MemoEntry, &entry, 1);
    TRY(arena_check(&memo->arena, error));
    memo->newest = kept;
    memo->count++;
    return PLANTED_OK;
}

planted_status memo_keep(Memo *memo, const char *name, const void *result, size_t size,
                         planted_error *error) {
    planted_status status = PLANTED_OK;
    if (!memo) return status;
#pragma omp critical(planted_memo)
    status = add_entry(memo, name, result, size, error);
    return status;
}
