/* Under pure noise each p-value must be uniform. */
#include "checks.h"

enum { DRAWS = 300 };

static void check_uniform(const double *p_values) {
    static const double levels[] = {0.05, 0.25, 0.6};
    for (int i = 0; i < COUNT_OF(levels); i++) {
        double share = 0;
        for (int draw = 0; draw < DRAWS; draw++)
            share += (p_values[draw] < levels[i]) / (double)DRAWS;
        assert_close(share, levels[i], 3.3 * sqrt(levels[i] * (1 - levels[i]) / DRAWS));
    }
}

static void check_model(const char *model, const char *samples) {
    planted_prior *prior = NULL;
    assert_ok(planted_prior_random((int64_t[]){2, 4, 150}, 3, 1, &prior, &error));
    planted_options *simulation = WITH(planted_spike_simulate_options_create(), "model", model,
                                       "amplitude", "0", "noise", "3");
    planted_options *recovery =
        WITH(planted_spike_options_create(), "model", model, "threads", "1");
    if (samples) WITH(simulation, "samples", samples);
    const planted_matrix unused = planted_matrix_f32(normals(150), 1, 150); /* its amplitude is 0 */
    double by_prior[DRAWS], by_eigenvalue[DRAWS];
    for (int draw = 0; draw < DRAWS; draw++) {
        planted_result *simulated = NULL, *found = NULL;
        const char *seed = arena_print(&memory, "%d", draw);
        assert_ok(planted_spike_simulate(
            NULL, &unused, WITH(simulation, "seed", seed, "threads", "1"), &simulated, &error));
        planted_matrix data = planted_result_matrix(simulated, "data");
        assert_ok(
            planted_spike_recover(&data, prior, WITH(recovery, "seed", seed), &found, &error));
        by_prior[draw] = planted_result_number(found, "prior_p_value");
        by_eigenvalue[draw] = planted_result_number(found, "eigenvalue_p_value");
        planted_result_free(simulated);
        planted_result_free(found);
    }
    check_uniform(by_prior);
    check_uniform(by_eigenvalue);
    planted_options_free(simulation);
    planted_options_free(recovery);
    planted_prior_free(prior);
}

TEST(wishart) {
    check_model("wishart", "60");
}

TEST(wigner) {
    check_model("wigner", NULL);
}

RUN_TESTS(CASE(wishart), CASE(wigner))
