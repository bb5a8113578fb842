/* A program compiled against a release holds these layouts and numbers, so they never change. */
#include "checks.h"

TEST(structs_keep_their_layout) {
    assert_int_equal(sizeof(planted_error), 516);
    assert_int_equal(offsetof(planted_error, system_code), 512);
    assert_int_equal(sizeof(planted_matrix), 56);
    assert_int_equal(offsetof(planted_matrix, type), 8);
    assert_int_equal(offsetof(planted_matrix, rows), 16);
    assert_int_equal(offsetof(planted_matrix, columns), 24);
    assert_int_equal(offsetof(planted_matrix, row_stride), 32);
    assert_int_equal(offsetof(planted_matrix, column_stride), 40);
    assert_int_equal(offsetof(planted_matrix, streamed), 48);
    assert_int_equal(offsetof(planted_option_info, placeholder), 8);
    assert_int_equal(offsetof(planted_option_info, default_value), 16);
    assert_int_equal(offsetof(planted_option_info, help), 24);
}

TEST(enums_keep_their_numbers) {
    const int statuses[] = {PLANTED_OK,        PLANTED_BAD_CALL,  PLANTED_BAD_DATA,
                            PLANTED_IO_FAILED, PLANTED_NO_MEMORY, PLANTED_CANCELLED},
              kinds[] = {PLANTED_ABSENT, PLANTED_NUMBER, PLANTED_TEXT,
                         PLANTED_VECTOR, PLANTED_TEXTS,  PLANTED_MATRIX};
    for (int i = 0; i < 6; i++) {
        assert_int_equal(statuses[i], i);
        assert_int_equal(kinds[i], i);
    }
    assert_int_equal(PLANTED_FLOAT32, 0);
    assert_int_equal(PLANTED_FLOAT64, 1);
}

RUN_TESTS(CASE(structs_keep_their_layout), CASE(enums_keep_their_numbers))
