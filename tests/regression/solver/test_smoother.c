#include "checks.h"
#include "regression/solver/smoother.h"

TEST(a_spline_reproduces_a_cubic_or_under_a_heavy_penalty_a_line) {
    enum { ROWS = 500 };
    const float *t = normals(ROWS);
    double y[ROWS];
    for (int i = 0; i < ROWS; i++)
        y[i] = pow(t[i], 3) - 2 * t[i];
    Smooth smooth = {.curve.segments = 10, .penalty = 1e-14};
    smooth_fit(&(Response){y, ROWS, .family = FAMILY_GAUSSIAN}, t, false, &smooth);
    assert_close(curve_at(&smooth.curve, 0.7).value, 0.343 - 1.4, 1e-6);
    assert_close(curve_at(&smooth.curve, 0.7).slope, 1.47 - 2, 1e-6);
    assert_close(smooth.freedom, 13, 1e-3);
    curve_mirror(&smooth.curve);
    assert_close(curve_at(&smooth.curve, -0.7).value, 0.343 - 1.4, 1e-6);
    smooth.penalty = 1e4;
    smooth_fit(&(Response){y, ROWS, .family = FAMILY_GAUSSIAN}, t, false, &smooth);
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
    const Response response = {y, ROWS, .family = FAMILY_GAUSSIAN};
    Smooth smooth = smooth_begin(&response, 10, 1e-2);
    smooth_fit(&response, t, true, &smooth);
    for (int i = 10; i < 40; i++)
        assert_close(curve_at(&smooth.curve, i / 10.0).value, 0, 4);
}

TEST(a_monotone_spline_keeps_its_trend_and_fits_the_rest) {
    enum { ROWS = 400 };
    float t[ROWS];
    double y[ROWS];
    for (int i = 0; i < ROWS; i++) {
        t[i] = 4.0F * (float)i / ROWS - 2;
        y[i] = square(t[i] + 1);
    }
    for (int trend = -1; trend <= 1; trend += 2) {
        Smooth smooth = {.curve.segments = 20, .penalty = 1e-8, .trend = trend};
        smooth_fit(&(Response){y, ROWS, .family = FAMILY_GAUSSIAN}, t, false, &smooth);
        for (int i = 0; i < ROWS; i++)
            assert_true(trend * curve_at(&smooth.curve, t[i]).slope > -1e-12);
        /* The best falling curve is the mean, and the best rising one is level until -0.5. */
        assert_close(curve_at(&smooth.curve, 1).value, trend > 0 ? 4 : mean_of(y, ROWS), 0.01);
        if (trend > 0) assert_close(curve_at(&smooth.curve, -1.5).value, 0.25, 0.02);
    }
}

RUN_TESTS(CASE(a_monotone_spline_keeps_its_trend_and_fits_the_rest),
          CASE(a_spline_reproduces_a_cubic_or_under_a_heavy_penalty_a_line),
          CASE(a_spline_does_not_swing_between_lone_rows))
