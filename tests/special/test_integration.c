/* Panels, lattices and the ODE solver, against closed forms. */
#include "checks.h"
#include "special/lattice.h"
#include "special/ode.h"
#include "special/smooth_rules.h"

static uint64_t side_of_kink(const void *kink, double t) {
    return t > *(const double *)kink;
}

TEST(panels_cut_at_a_kink_integrate_it) {
    const double kink = 0.37, shift = -0.2, scale = 1.5, z = (kink - shift) / scale;
    Cuts cuts = {0};
    cuts_at_changes(&cuts, side_of_kink, &kink, 9);
    assert_int_equal(cuts.count, 1);
    assert_close(cuts.at[0], kink, 1e-12);
    Nodes nodes;
    panels_rule(&(Panels){{INFINITY}, 9, 12, gauss_legendre()}, &cuts, shift, scale, &nodes);
    double mean = 0;
    for (int i = 0; i < nodes.count; i++)
        mean += nodes.weights[i] * fmax(0, shift + scale * nodes.at[i] - kink);
    assert_close(mean, scale * (exp(-z * z / 2) / sqrt(2 * M_PI) - z * erfc(z / M_SQRT2) / 2),
                 1e-10);
}

/* E cos(k t) = exp(-k^2 / 2), wherever the nodes fall. */
TEST(even_nodes_integrate_a_smooth_function) {
    Nodes nodes;
    for (int quarter = 0; quarter < 3; quarter++) {
        double mean = 0;
        even_rule((Marginal){INFINITY}, 8, 32, quarter / 4.0, &nodes);
        for (int i = 0; i < nodes.count; i++)
            mean += nodes.weights[i] * cos(2 * nodes.at[i]);
        assert_close(mean, exp(-2), 1e-12);
    }
}

/* On a sphere of radius sqrt(d), E t^6 = 15 d^2 / ((d + 2) (d + 4)). */
TEST(four_gauss_nodes_give_the_sixth_moment) {
    const double dims[] = {3, 10, INFINITY}, moments[] = {15.0 * 9 / 35, 1500.0 / 168, 15};
    Nodes nodes;
    for (int k = 0; k < COUNT_OF(dims); k++) {
        double mean = 0;
        assert_true(gauss_rule((Marginal){dims[k]}, 4, &nodes));
        for (int i = 0; i < nodes.count; i++)
            mean += nodes.weights[i] * pow(nodes.at[i], 6);
        assert_close(mean, moments[k], 1e-11);
    }
}

/* E cos(k . z) = exp(-|k|^2 / 2), and E |z| = sqrt(2 / pi). */
TEST(a_lattice_gives_gaussian_means) {
    enum { PRIME = 4093, DIM = 4 };
    const double k[DIM] = {0.9, -0.5, 0.3, 0.7};
    double *points = NEW(&memory, double, PRIME *DIM), *weights = NEW(&memory, double, PRIME),
           wave = 0, size = 0, product = 0;
    assert_ok(normal_lattice(PRIME, DIM, points, weights, &memory, &error));
    for (int64_t i = 0; i < PRIME - 1; i++) {
        const double *z = points + i * DIM;
        wave += weights[i] * cos(dot(k, z, DIM));
        size += weights[i] * fabs(z[2]);
        product += weights[i] * z[0] * (z[0] + z[3]);
    }
    assert_close(wave, exp(-dot(k, k, DIM) / 2), 1e-4);
    assert_close(size, sqrt(2 / M_PI), 1e-3);
    assert_close(product, 1, 1e-12);
}

static void oscillate_and_grow(void *context, double time, const double *state, double *rates) {
    (void)context;
    rates[0] = state[1];
    rates[1] = -state[0];
    rates[2] = time * square(state[2]);
}

/* The last number is 2 / (50 - t^2), which ends at t = sqrt(50). */
TEST(the_solver_follows_a_solution_to_its_end) {
    Ode ode = {3, oscillate_and_grow, NULL, 1e-8, 1, .step = 1};
    double found[3] = {0, 1, 0.04};
    ode_start(&ode, 0, found);
    while (ode.now.time < 5)
        assert_true(ode_advance(&ode));
    ode_state_at(&ode, 5, found);
    assert_close(found[0], sin(5), 1e-6);
    assert_close(found[2], 0.08, 1e-6);
    while (ode.now.time < 8 && ode_advance(&ode))
        continue;
    assert_close(ode.now.time, sqrt(50), 1e-4);
}

RUN_TESTS(CASE(four_gauss_nodes_give_the_sixth_moment),
          CASE(even_nodes_integrate_a_smooth_function), CASE(panels_cut_at_a_kink_integrate_it),
          CASE(a_lattice_gives_gaussian_means), CASE(the_solver_follows_a_solution_to_its_end))
