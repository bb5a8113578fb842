#include "checks.h"
#include "spike/theory/architecture.h"

static Regime wigner(const Architecture *network, double noise) {
    return (Regime){MODEL_WIGNER, (double)network->widths[network->layers], 0, noise};
}

/* From a NumPy program that sums the overlaps on a grid in three dimensions, to about 1e-3. It
 * counts 100 latents, and the recursion here counts one fewer than the width. */
TEST(it_matches_an_independent_program) {
    const Architecture network = {2, {101, 400, 1600}};
    const double noises[] = {1, 2, 3, 5, 1e4}, overlaps[] = {0.9375, 0.7873, 0.6523, 0.5480, 0.494};
    for (int i = 0; i < COUNT_OF(noises); i++)
        assert_close(1 - posterior_squared_sine(&network, wigner(&network, noises[i]), 1),
                     overlaps[i], 1e-3);
}

/* The squared cosine of a draw with the mean is the cosine of two draws: the arc-cosine kernel. */
TEST(without_a_spike_it_gives_the_priors_mean) {
    Architecture network = {0, {10, 50, 50, 50, 50, 50, 50}};
    double angle = M_PI / 2;
    for (network.layers = 1; network.layers <= 6; network.layers++) {
        angle = acos(((M_PI - angle) * cos(angle) + sin(angle)) / M_PI);
        assert_close(1 - posterior_squared_sine(&network, wigner(&network, 1), 0), cos(angle),
                     1e-7);
    }
}

TEST(in_low_noise_it_meets_the_oracle) {
    const Architecture network = {3, {30, 250, 600, 1700}};
    for (int decade = 3; decade <= 21; decade += 6) {
        const double noise = pow(10, -decade);
        const Regime wishart = {MODEL_WISHART, 1700, 500, noise};
        assert_close(posterior_squared_sine(&network, wigner(&network, noise), 2) /
                         (29 * square(noise / 2) / 1700),
                     1, noise + 1e-7);
        assert_close(posterior_squared_sine(&network, wishart, 2) /
                         (29 * square(noise) * (2 + square(noise)) / 4 / 500),
                     1, noise + 1e-7);
    }
    assert_close(posterior_squared_sine(&network, wigner(&network, 0), 1), 0, 0);
}

/* Half of 40 units are on, so only 20 numbers reach the output, however many latents there are. */
TEST(a_narrow_layer_caps_the_unknowns) {
    const Architecture network = {2, {100, 40, 1000}};
    assert_close(posterior_squared_sine(&network, wigner(&network, 1e-6), 1) / 1e-15, 20, 0.01);
}

TEST(a_gaussian_spike_gives_pcas_limit) {
    const Architecture gaussian = {0, {1001}};
    const Regime regimes[] = {{MODEL_WIGNER, 1000, 0, 0.5},
                              {MODEL_WIGNER, 1000, 0, 2},
                              {MODEL_WISHART, 1000, 3000, 1},
                              {MODEL_WISHART, 1000, 200, 0.5},
                              {MODEL_WISHART, 1000, 200, 1}};
    for (int i = 0; i < COUNT_OF(regimes); i++)
        assert_close(1 - posterior_squared_sine(&gaussian, regimes[i], 1),
                     square(pca_cosine(regimes[i], 1)), 1e-6);
}

TEST(random_networks_are_recognised) {
    const int64_t widths[][3] = {{2, 9, 40}, {30, 250, 1700}, {200, 20, 50}};
    for (uint64_t seed = 0; seed < 30; seed++) {
        planted_prior *prior = NULL;
        assert_ok(planted_prior_random(widths[seed % 3], 3, seed, &prior, &error));
        const Architecture found = architecture_if_random(prior);
        assert_int_equal(found.layers, 2);
        assert_memory_equal(found.widths, widths[seed % 3], sizeof *widths);
        planted_prior_free(prior);
    }
}

RUN_TESTS(CASE(it_matches_an_independent_program), CASE(without_a_spike_it_gives_the_priors_mean),
          CASE(in_low_noise_it_meets_the_oracle), CASE(a_narrow_layer_caps_the_unknowns),
          CASE(a_gaussian_spike_gives_pcas_limit), CASE(random_networks_are_recognised))
