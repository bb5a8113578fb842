#include "checks.h"
#include "regression/solver/newton.h"

TEST(the_gradient_matches_differences_of_the_profiled_objective) {
    enum { ROWS = 800, RANK = 53 };
    planted_result result = {.first = NULL};
    const Job job = {.scratch = &memory, .result = &result, .error = &error};
    float *z = normals(ROWS * RANK);
    double y[ROWS], direction[RANK];
    z[0] = 20; /* two rows beyond the spline's limit keep its knots still */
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

RUN_TESTS(CASE(the_gradient_matches_differences_of_the_profiled_objective))
