#include "base/memo.h"
#include "checks.h"

TEST(results_come_back_by_name_until_the_memo_is_full) {
    Memo memo = {.count = 0};
    for (int i = 0; i <= MEMO_ENTRIES_MAX; i++)
        assert_ok(memo_keep(&memo, arena_print(&memory, "%d", i), &i, sizeof i, &error));
    for (int i = 0; i <= MEMO_ENTRIES_MAX; i++) {
        int result = -1;
        const bool is_kept = i < MEMO_ENTRIES_MAX;
        assert_true(memo_recall(&memo, arena_print(&memory, "%d", i), &result, sizeof result) ==
                    is_kept);
        assert_int_equal(result, is_kept ? i : -1);
    }
    arena_release(&memo.arena);
}

RUN_TESTS(CASE(results_come_back_by_name_until_the_memo_is_full))
