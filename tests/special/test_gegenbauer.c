#include "reference.h"
#include "special/gegenbauer.h"

TEST(values_and_slopes_match_the_reference) {
    FOR_EACH_ENTRY ("gegenbauer_values") {
        double values[GEGENBAUER_DEGREE_MAX + 1], slopes[GEGENBAUER_DEGREE_MAX + 1];
        const int degree = (int)field(entry, "j");
        gegenbauer_all(degree, field(entry, "d"), field(entry, "t"), values, slopes);
        assert_relative(values[degree], field(entry, "P"), CLOSED_FORM);
        assert_relative(slopes[degree], field(entry, "dP"), CLOSED_FORM);
    }
}

TEST(roots_and_minima_match_the_reference) {
    FOR_EACH_ENTRY ("gegenbauer_roots_minima") {
        const int degree = (int)field(entry, "j");
        const double dim = field(entry, "d");
        assert_close(gegenbauer_largest_root(degree, dim), field(entry, "z"), CLOSED_FORM);
        assert_close(gegenbauer_largest_root(degree - 1, dim + 2), field(entry, "argmin"),
                     CLOSED_FORM);
        assert_close(gegenbauer_dip(degree, dim) / field(entry, "v"), 1, CLOSED_FORM);
    }
}

TEST(the_tail_of_a_random_overlap_matches_the_reference) {
    FOR_EACH_ENTRY ("initial_overlap_tail") {
        const double dim = field(entry, "d");
        assert_close(overlap_tail(field(entry, "a") / sqrt(dim), dim), field(entry, "p"),
                     CLOSED_FORM);
    }
}

RUN_TESTS(CASE(values_and_slopes_match_the_reference), CASE(roots_and_minima_match_the_reference),
          CASE(the_tail_of_a_random_overlap_matches_the_reference))
