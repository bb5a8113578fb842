#include "checks.h"
#include "regression/solver/newton.h"

enum { ROWS = 800, RANK = 53, LINEAR = 2 };

static void fill_response(Family family, const float *z, double *y) {
    for (int i = 0; i < ROWS; i++) {
        const double t = z[i * RANK] + z[i * RANK + 5];
        y[i] = family == FAMILY_BINOMIAL ? t > 0
                                         : fmin(9, floor(square(t))) + (family == FAMILY_GAMMA);
    }
}

static double slope_of_objective(Newton *newton, Candidate *candidate, int k) {
    const double step = 0.01;
    candidate->direction[k] = step;
    newton_fit_curve(newton, candidate, false);
    const double above = candidate->smooth.objective;
    candidate->direction[k] = -step;
    newton_fit_curve(newton, candidate, false);
    candidate->direction[k] = 0;
    return (above - candidate->smooth.objective) / (2 * step);
}

TEST(the_gradient_matches_differences_of_the_profiled_objective) {
    planted_result result = {.first = NULL};
    const Job job = {.scratch = &memory, .result = &result, .error = &error};
    float *z = normals(ROWS * (RANK + LINEAR));
    double y[ROWS], weights[ROWS], offsets[ROWS], direction[RANK + LINEAR] = {1};
    z[0] = 7; /* two rows beyond the spline's limit keep its knots still */
    z[RANK] = -7;
    for (int i = 0; i < ROWS; i++) {
        weights[i] = 0.5 + i % 3 / 2.0;
        offsets[i] = sin(i) / 4;
    }
    for (int trial = 0; trial < 2 * (FAMILY_GAMMA + 1); trial++) {
        const Family family = (Family)(trial / 2);
        Sample sample = {&job, .response = {y, ROWS, .family = family},
                         .x = {.rank = RANK, .z = z}};
        if (trial % 2) {
            sample.response = (Response){y, ROWS, family, weights, .offsets = offsets};
            sample.linear = (Whitened){.rank = LINEAR, .z = z + ROWS * RANK};
        }
        fill_response(family, z, y);
        Candidate candidate = {direction, smooth_begin(&sample.response, 8, 1e-3), 0};
        Newton newton;
        assert_ok(newton_create(&sample, &newton));
        newton_fit_curve(&newton, &candidate, false);
        newton_linearise(&newton, &candidate);
        for (int k = 5; k < parameter_count(&sample); k += 47 + trial % 2)
            assert_close(-2 * newton.gradient[k], slope_of_objective(&newton, &candidate, k),
                         0.5 + 0.01 * fabs(newton.gradient[k]));
    }
}

RUN_TESTS(CASE(the_gradient_matches_differences_of_the_profiled_objective))
