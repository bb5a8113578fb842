#include "checks.h"
#include "linalg/dense.h"
#include "regression/solver/newton.h"

TEST(band_inverse_matches_a_dense_one) {
    enum { SIZE = 9 };
    Band band = {.size = SIZE};
    double dense[SIZE * SIZE] = {0}, inverse[SIZE * SIZE] = {0};
    const float *entries = normals(SIZE * BAND);
    for (int i = 0; i < SIZE; i++) {
        inverse[i * SIZE + i] = 1;
        for (int k = 0; k < BAND && i + k < SIZE; k++)
            dense[i * SIZE + i + k] = dense[(i + k) * SIZE + i] = band.at[i][k] =
                entries[i * BAND + k] + (k ? 0.0 : 9.0);
    }
    assert_true(cholesky(dense, SIZE) && band_factor(&band));
    cholesky_solve(dense, SIZE, inverse, SIZE);
    const Band found = band_inverse(&band);
    for (int i = 0; i < SIZE; i++)
        for (int k = 0; k < BAND && i + k < SIZE; k++)
            assert_close(found.at[i][k], inverse[i * SIZE + i + k], 1e-14);
}

TEST(a_spline_reproduces_a_cubic_and_stiffens_to_a_line) {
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

TEST(the_pull_is_the_profiled_objectives_gradient) {
    enum { ROWS = 800, RANK = 53 };
    planted_result result = {.first = NULL};
    const Job job = {.scratch = &memory, .result = &result, .error = &error};
    float *z = normals(ROWS * RANK);
    double y[ROWS], direction[RANK];
    z[0] = 20; /* two rows past the cap pin the knots */
    z[RANK] = -20;
    for (Family family = FAMILY_GAUSSIAN; family <= FAMILY_POISSON; family++) {
        for (int i = 0; i < ROWS; i++)
            y[i] = family == FAMILY_BINOMIAL
                       ? z[i * RANK] + z[i * RANK + 5] > 0
                       : fmin(9, floor(square(z[i * RANK] + z[i * RANK + 5])));
        const Sample sample = {.job = &job, .response = {y, ROWS, family}, .rank = RANK, .z = z};
        ZERO(direction, RANK);
        direction[0] = 1;
        Candidate candidate = {direction, smooth_begin(&sample.response, 8, 1e-3), 0};
        Newton newton;
        assert_ok(newton_create(&sample, &newton));
        newton_fit_curve(&newton, &candidate, false);
        newton_linearise(&newton, &candidate);
        for (int k = 5; k < RANK; k += 47) {
            direction[k] = 0.01;
            newton_fit_curve(&newton, &candidate, false);
            const double above = candidate.smooth.objective;
            direction[k] = -0.01;
            newton_fit_curve(&newton, &candidate, false);
            direction[k] = 0;
            assert_close(-2 * newton.gradient[k], (above - candidate.smooth.objective) / 0.02,
                         0.5 + 0.01 * fabs(newton.gradient[k]));
        }
    }
}

RUN_TESTS(CASE(band_inverse_matches_a_dense_one),
          CASE(a_spline_reproduces_a_cubic_and_stiffens_to_a_line),
          CASE(a_spline_extends_its_trend_but_not_a_flick_at_its_end),
          CASE(a_spline_does_not_swing_between_lone_rows),
          CASE(the_pull_is_the_profiled_objectives_gradient))
