#include "checks.h"
#include "optim/langevin.h"

/* A Gaussian with standard deviations 1 and 0.1, about (2, 0). */
static planted_status gaussian(void *context __attribute__((unused)), const float *points,
                               int64_t count, double *values, float *gradients) {
    for (int64_t i = 0; i < count; i++) {
        gradients[2 * i] = points[2 * i] - 2;
        gradients[2 * i + 1] = 100 * points[2 * i + 1];
        values[i] = (square(points[2 * i] - 2) + 100 * square(points[2 * i + 1])) / 2;
    }
    return PLANTED_OK;
}

TEST(chains_have_the_targets_moments) {
    enum { CHAINS = 16, STEPS = 4000 };
    Chains chains;
    assert_ok(chains_create(&chains, CHAINS, 2, (RngKey){1, PURPOSE_CHAINS, 0}, &memory, &error));
    chains.preconditioner[0] = 1;
    chains.preconditioner[1] = 0.02;
    assert_ok(chains_restart(&chains, gaussian, NULL));
    double mean = 0, wide = 0, thin = 0;
    for (int step = 0; step < STEPS; step++) {
        assert_ok(chains_step(&chains, gaussian, NULL));
        for (int i = 0; i < CHAINS; i++) {
            mean += chains.points[2 * i] / (double)(CHAINS * STEPS);
            wide += square(chains.points[2 * i] - 2) / (CHAINS * STEPS);
            thin += square(chains.points[2 * i + 1]) / (CHAINS * STEPS);
        }
    }
    assert_close(mean, 2, 0.03);
    assert_close(wide, 1, 0.08);
    assert_close(thin, 0.01, 0.0008);
}

RUN_TESTS(CASE(chains_have_the_targets_moments))
