#include "checks.h"
#include "link/curve.h"

static Curve line_with_a_flick(double flick, bool levels_off) {
    Curve curve = {.segments = 40, .high = 40, .seen_high = 40, .levels_off = levels_off};
    for (int i = 0; i < 43; i++)
        curve.coefficients[i] = i - 1; /* the line t */
    curve.coefficients[42] += flick;
    return curve;
}

TEST(a_spline_extends_its_trend_but_not_a_flick_at_its_end) {
    const Curve line = line_with_a_flick(0, false), down = line_with_a_flick(-30, false),
                up = line_with_a_flick(30, false);
    assert_close(curve_predict(&line, -3), -3, 1e-12);
    assert_close(curve_predict(&line, 100), 100, 1e-12);
    assert_close(curve_at(&down, 40).slope, -14, 1e-12);
    assert_close(curve_predict(&down, 100), 35, 1e-12);
    assert_close(curve_predict(&up, 100), 45 + 60 * 25.0 / 20, 1e-12);
}

TEST(an_older_spline_levels_off) {
    const Curve line = line_with_a_flick(0, true);
    assert_close(curve_predict(&line, -3), -3, 1e-12);
    assert_close(curve_predict(&line, 100), 44, 1e-12);
}

TEST(fitted_rows_beyond_the_knots_are_predicted_by_the_curve_that_fitted_them) {
    Curve curve = line_with_a_flick(30, false);
    curve.seen_high = 50;
    const CurvePoint point = curve_at(&curve, 48);
    assert_close(point.value, 45 + 8 * 16, 1e-12);
    assert_close(dot(point.basis, curve.coefficients + point.first, BAND), point.value, 1e-12);
    assert_close(curve_predict(&curve, 48), point.value, 0);
}

RUN_TESTS(CASE(a_spline_extends_its_trend_but_not_a_flick_at_its_end),
          CASE(an_older_spline_levels_off),
          CASE(fitted_rows_beyond_the_knots_are_predicted_by_the_curve_that_fitted_them))
