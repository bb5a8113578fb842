#include "checks.h"
#include "optim/lbfgs.h"

/* Rosenbrock's valley, with a kink through its minimum if `kink` is not 0. */
static planted_status valley(void *kink, const float *points, int64_t count, double *values,
                             float *gradients) {
    for (int64_t i = 0; i < count; i++) {
        double x = points[2 * i], y = points[2 * i + 1], sharpness = *(double *)kink;
        values[i] = square(1 - x) + 100 * square(y - x * x) + sharpness * fabs(x - 1);
        gradients[2 * i] =
            (float)(2 * (x - 1) - 400 * x * (y - x * x) + copysign(sharpness, x - 1));
        gradients[2 * i + 1] = (float)(200 * (y - x * x));
    }
    return PLANTED_OK;
}

TEST(every_start_of_a_batch_reaches_the_minimum) {
    for (int kinked = 0; kinked < 2; kinked++) {
        float points[] = {-1.2f, 1, 2, -1, 0, 0, 1, 1};
        double values[4], kink = 0.1 * kinked;
        assert_ok(lbfgs_minimise(lbfgs_create(&memory, 2, 4),
                                 &(LbfgsProblem){valley, &kink, 500, 1e-9, 1e-2}, points, 4,
                                 values));
        for (int i = 0; i < 8; i++)
            assert_close(points[i], 1, 2e-3);
        for (int i = 0; i < 4; i++)
            assert_close(values[i], 0, 1e-4);
    }
}

RUN_TESTS(CASE(every_start_of_a_batch_reaches_the_minimum))
