/* A streamed matrix gives pages back only where that loses nothing. */
#include "base/pager.h"
#include "checks.h"

#include <stdio.h>
#include <sys/mman.h>

enum { ROWS = 256, COLUMNS = 64, BYTES = sizeof(float) * ROWS * COLUMNS };

static bool releases(const float *data) {
    planted_matrix matrix = planted_matrix_f32(data, ROWS, COLUMNS);
    matrix.streamed = 1;
    Pager pager = {.matrix = &matrix};
    pager_visit(&pager, 0, ROWS);
    pager_leave(&pager);
    return pager.may_release;
}

static float *map_file(const float *values, int protection) {
    FILE *file = tmpfile();
    assert_int_equal(fwrite(values, 1, BYTES, file), BYTES);
    fflush(file);
    float *data = mmap(NULL, BYTES, protection, MAP_PRIVATE, fileno(file), 0);
    fclose(file);
    assert_ptr_not_equal(data, MAP_FAILED);
    return data;
}

TEST(ordinary_memory_gives_the_usual_result_and_is_left_alone) {
    const float *values = normals(ROWS * COLUMNS);
    planted_matrix data =
        planted_matrix_f32(CLONE(&memory, float, values, ROWS *COLUMNS), ROWS, COLUMNS);
    double amplitudes[2];
    for (data.streamed = 0; data.streamed < 2; data.streamed++) {
        planted_result *result = NULL;
        assert_ok(planted_spike_recover(&data, NULL, NULL, &result, &error));
        amplitudes[data.streamed] = planted_result_number(result, "amplitude");
        planted_result_free(result);
    }
    assert_memory_equal(data.data, values, BYTES);
    assert_close(amplitudes[1], amplitudes[0], 1e-3);
}

TEST(a_private_mapping_keeps_its_changes) {
    float *data = map_file(normals(ROWS * COLUMNS), PROT_READ | PROT_WRITE);
    data[5] = 42;
    assert_false(releases(data));
    assert_close(data[5], 42, 0);
    munmap(data, BYTES);
}

TEST(a_read_only_file_is_given_back) {
    const float *values = normals(ROWS * COLUMNS);
    float *data = map_file(values, PROT_READ);
    assert_true(releases(data));
    assert_memory_equal(data, values, BYTES);
    munmap(data, BYTES);
}

RUN_TESTS(CASE(ordinary_memory_gives_the_usual_result_and_is_left_alone),
          CASE(a_private_mapping_keeps_its_changes), CASE(a_read_only_file_is_given_back))
