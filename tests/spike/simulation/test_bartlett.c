#include "checks.h"
#include "spike/simulation/bartlett.h"

/* A sample covariance has the mean S, and its entries the variances (S_ij^2 + S_ii S_jj) / N. */
TEST(a_drawn_covariance_has_wisharts_moments) {
    enum { N = 3, FREEDOM = 8, DRAWS = 20000 };
    const double spike[N] = {1, -2, 0.5}, noise = 1.5;
    const float identity[N * N] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    double population[N * N], sums[N * N] = {0}, squares[N * N] = {0};
    for (int i = 0; i < N * N; i++)
        population[i] = spike[i / N] * spike[i % N] + square(noise) * identity[i];
    for (uint64_t seed = 0; seed < DRAWS; seed++) {
        Covariance covariance = {N, FREEDOM, NULL};
        float drawn[N * N];
        assert_ok(covariance_draw(&covariance, spike, noise, seed, &memory, &error));
        covariance_apply(&covariance, identity, N, drawn);
        for (int i = 0; i < N * N; i++) {
            sums[i] += drawn[i] - population[i];
            squares[i] += square(drawn[i] - population[i]);
        }
    }
    for (int i = 0; i < N * N; i++) {
        const double variance =
            (square(population[i]) + population[i / N * (N + 1)] * population[i % N * (N + 1)]) /
            FREEDOM;
        assert_close(sums[i] / DRAWS, 0, 4 * sqrt(variance / DRAWS));
        assert_close(squares[i] / DRAWS / variance, 1, 0.06);
    }
}

RUN_TESTS(CASE(a_drawn_covariance_has_wisharts_moments))
