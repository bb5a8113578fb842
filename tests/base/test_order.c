#include "base/order.h"
#include "checks.h"

#include <stdlib.h>

static int compare(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void check_against_sorting(const double *values, int count) {
    double *sorted = CLONE(&memory, double, values, count);
    qsort(sorted, (size_t)count, sizeof *sorted, compare);
    for (int eighths = 0; eighths <= 8; eighths++) {
        double *copy = CLONE(&memory, double, values, count);
        assert_close(order_statistic(copy, count, eighths / 8.0), sorted[eighths * (count - 1) / 8],
                     0);
        qsort(copy, (size_t)count, sizeof *copy, compare);
        assert_memory_equal(copy, sorted, (size_t)count * sizeof *copy);
    }
}

TEST(random_tied_and_sorted_values) {
    enum { MOST = 40 };
    for (int count = 1; count <= MOST; count++) {
        const float *draws = normals(count);
        double values[5][MOST];
        for (int i = 0; i < count; i++) {
            values[0][i] = draws[i];
            values[1][i] = draws[i] > 0.5f;
            values[2][i] = 3;
            values[3][i] = i;
            values[4][i] = count - i;
        }
        for (int kind = 0; kind < COUNT_OF(values); kind++)
            check_against_sorting(values[kind], count);
    }
}

TEST(no_values_give_nan) {
    assert_true(isnan(order_statistic(NULL, 0, 0.5)));
}

TEST(a_time_that_never_came_counts_as_the_latest) {
    double scratch[4];
    assert_close(censored_median((double[]){NAN, 7, 1}, 3, scratch), 7, 0);
    assert_close(censored_median((double[]){9, NAN, 1, 2}, 4, scratch), 5.5, 0);
    assert_true(isnan(censored_median((double[]){NAN, 2, NAN, 1}, 4, scratch)));
}

RUN_TESTS(CASE(a_time_that_never_came_counts_as_the_latest), CASE(random_tied_and_sorted_values),
          CASE(no_values_give_nan))
