#include "checks.h"
#include "linalg/assignment.h"

enum { SIZE_MAX_TRIED = 7 };

static double best_of_all(const double *values, int size, int row, unsigned taken) {
    double best = row == size ? 0 : -INFINITY;
    for (int j = 0; row < size && j < size; j++)
        if (!(taken >> j & 1))
            best = fmax(best, values[row * size + j] +
                                  best_of_all(values, size, row + 1, taken | 1u << j));
    return best;
}

TEST(the_sum_is_the_largest_of_all_permutations) {
    for (int trial = 0; trial < 200; trial++) {
        const int size = 1 + trial % SIZE_MAX_TRIED;
        double values[SIZE_MAX_TRIED * SIZE_MAX_TRIED], sum = 0;
        int columns[SIZE_MAX_TRIED];
        unsigned taken = 0;
        widen(values, normals(size * size), size * size);
        for (int i = 0; trial % 2 && i < size * size; i++)
            values[i] = round(values[i]); /* with ties */
        assert_ok(best_assignment(values, size, columns, &memory, &error));
        for (int i = 0; i < size; i++) {
            sum += values[i * size + columns[i]];
            taken |= 1u << columns[i];
        }
        assert_int_equal(taken, (1u << size) - 1);
        assert_close(sum, best_of_all(values, size, 0, 0), 1e-12);
    }
}

TEST(nan_is_refused) {
    int columns[2];
    assert_int_equal(best_assignment((double[]){1, NAN, 0, 1}, 2, columns, &memory, &error),
                     PLANTED_BAD_DATA);
}

RUN_TESTS(CASE(the_sum_is_the_largest_of_all_permutations), CASE(nan_is_refused))
