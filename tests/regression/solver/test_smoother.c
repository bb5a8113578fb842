#include "checks.h"
#include "regression/solver/smoother.h"

TEST(a_spline_reproduces_a_cubic_or_under_a_heavy_penalty_a_line) {
    enum { ROWS = 500 };
    const float *t = normals(ROWS);
    double y[ROWS];
    for (int i = 0; i < ROWS; i++)
        y[i] = pow(t[i], 3) - 2 * t[i];
    Smooth smooth = {.curve.segments = 10, .penalty = 1e-14};
    smooth_fit(&(Response){y, ROWS, FAMILY_GAUSSIAN}, t, false, &smooth);
    assert_close(curve_at(&smooth.curve, 0.7).value, 0.343 - 1.4, 1e-6);
    assert_close(curve_at(&smooth.curve, 0.7).slope, 1.47 - 2, 1e-6);
    assert_close(smooth.freedom, 13, 1e-3);
    curve_mirror(&smooth.curve);
    assert_close(curve_at(&smooth.curve, -0.7).value, 0.343 - 1.4, 1e-6);
    smooth.penalty = LINE_PENALTY;
    smooth_fit(&(Response){y, ROWS, FAMILY_GAUSSIAN}, t, false, &smooth);
    assert_close(smooth.freedom, 2, 1e-3);
}

TEST(a_spline_does_not_swing_between_lone_rows) {
    enum { ROWS = 200 };
    const float *noise = normals(ROWS);
    float t[ROWS] = {4, 4.02F};
    double y[ROWS] = {-2, 3};
    for (int i = 2; i < ROWS; i++) {
        t[i] = 3.0F * (float)i / ROWS - 2;
        y[i] = t[i] / 2 + 0.6 * noise[i];
    }
    const Response response = {y, ROWS, FAMILY_GAUSSIAN};
    Smooth smooth = smooth_begin(&response, 10, 1e-2);
    smooth_fit(&response, t, true, &smooth);
    for (int i = 10; i < 40; i++)
        assert_close(curve_at(&smooth.curve, i / 10.0).value, 0, 4);
}

RUN_TESTS(CASE(a_spline_reproduces_a_cubic_or_under_a_heavy_penalty_a_line),
          CASE(a_spline_does_not_swing_between_lone_rows))
