#include "checks.h"
#include "sweep/statistics.h"

/* Newcombe (1998) gives Wilson's interval for 81 of 263. */
TEST(a_share_has_wilsons_interval) {
    double values[263], found[STATISTICS];
    for (int i = 0; i < COUNT_OF(values); i++)
        values[i] = i < 81;
    summarise(MEASURE_SHARE, values, COUNT_OF(values), found);
    assert_close(found[MEAN_LOW], 0.2553, 5e-5);
    assert_close(found[MEAN_HIGH], 0.3662, 5e-5);
}

/* The sign test's tables put the bounds for 20 values at the 6th and the 15th. */
TEST(a_time_that_never_came_counts_as_the_latest) {
    double values[20], found[STATISTICS];
    for (int i = 0; i < 20; i++)
        values[i] = i < 4 ? NAN : 20.0 - i;
    summarise(MEASURE_TIME, values, 20, found);
    assert_true(isnan(found[MEAN]) && found[OBSERVED] == 16);
    assert_true(found[MEDIAN_LOW] == 6 && found[MEDIAN] == 10.5 && found[MEDIAN_HIGH] == 15);
}

TEST(a_missing_value_is_left_out) {
    double found[STATISTICS];
    summarise(MEASURE_PLAIN, (double[]){3, NAN, 1}, 3, found);
    assert_close(found[MEAN_HIGH], 2 + tan(0.475 * M_PI), 1e-6); /* Cauchy's quantile */
    assert_true(found[MEDIAN] == 2 && isnan(found[MEDIAN_LOW]));
}

RUN_TESTS(CASE(a_share_has_wilsons_interval), CASE(a_time_that_never_came_counts_as_the_latest),
          CASE(a_missing_value_is_left_out))
