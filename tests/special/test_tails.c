#include "checks.h"
#include "special/tails.h"

TEST(chi_squared_closed_forms) {
    for (int i = 1; i < 60; i++) {
        double x = 0.03 * i * i;
        assert_close(chi_squared_tail(x, 1) / erfc(sqrt(x / 2)), 1, 1e-11);
        assert_close(chi_squared_tail(x, 4) / (exp(-x / 2) * (1 + x / 2)), 1, 1e-11);
    }
}

TEST(tracy_widom_percentiles) {
    /* As tabulated by Johnstone (2001). */
    assert_close(tracy_widom_tail(-1.2686), 0.5, 1e-3);
    assert_close(tracy_widom_tail(0.9793), 0.05, 2e-4);
    assert_close(tracy_widom_tail(2.0234), 0.01, 2e-4);
}

RUN_TESTS(CASE(tracy_widom_percentiles), CASE(chi_squared_closed_forms))
