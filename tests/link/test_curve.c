#include "checks.h"
#include "link/curve.h"

TEST(a_spline_extends_its_trend_but_not_a_flick_at_its_end) {
    Curve curve = {.segments = 40, .low = 0, .high = 40};
    for (int i = 0; i < 43; i++)
        curve.coefficients[i] = i - 1; /* the line t */
    assert_close(curve_predict(&curve, -3), -3, 1e-12);
    assert_close(curve_predict(&curve, 100), 44, 1e-12);
    curve.coefficients[42] -= 30;
    assert_close(curve_at(&curve, 40).slope, -14, 1e-12);
    assert_close(curve_predict(&curve, 100), curve_at(&curve, 40).value, 1e-12);
}

RUN_TESTS(CASE(a_spline_extends_its_trend_but_not_a_flick_at_its_end))
