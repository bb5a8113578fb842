/* The products that spare a pass over the data, against those that take one. */
#include "checks.h"
#include "linalg/subspace.h"
#include "linalg/vectors.h"
#include "spike/solvers/known_products.h"
#include "spike/spectrum.h"

enum { ROWS = 1000, LENGTH = 800, COUNT = 5 };

typedef struct {
    Job job;
    planted_result *result;
    SpikeSettings settings;
    planted_matrix data;
    Observation observation;
} Scene;

static void observe(float *cells, Scene *s) {
    s->data = planted_matrix_f32(cells, ROWS, LENGTH);
    assert_ok(job_begin(&s->job, &spike_schema, NULL, &s->result, &error));
    s->settings = spike_settings(spike_options(s->job.options));
    assert_ok(observe_matrix(&s->job, &s->settings, &s->data, NULL, (Share){0},
                             &(Shape){1, {LENGTH}}, &s->observation));
    assert_ok(observation_top(&s->observation));
}

static void leave(Scene *s) {
    assert_ok(job_end(&s->job, PLANTED_OK));
    planted_result_free(s->result);
}

TEST(a_settling_iterate_takes_few_passes_and_keeps_its_product) {
    float *cells = normals((ROWS + 2) * LENGTH), *v = cells + ROWS * LENGTH, *move = v + LENGTH,
          found[LENGTH], exact[LENGTH];
    Scene s;
    KnownProducts known;
    observe(cells, &s);
    const Operator matrix = observation_matrix(&s.observation);
    assert_ok(known_products_create(&s.observation, 1, &known));
    for (int round = 0; round < 12; round++) {
        for (int j = 0; j < LENGTH; j++)
            v[j] += ldexpf(move[(j + round) % LENGTH], -round);
        assert_ok(known_products_apply(&known, v, 1, found));
        assert_ok(matrix.apply(matrix.context, v, 1, exact));
        add_scaled_f32(found, -1, exact, LENGTH);
        add_scaled_f32(exact, -square(s.observation.noise), v, LENGTH);
        assert_true(dot_f32(found, found, LENGTH) < 1e-3 * dot_f32(exact, exact, LENGTH));
    }
    assert_in_range(known.count, 5, 7);
    leave(&s);
}

/* Noise, and a spike of amplitude 3 along the unit vector that follows the rows. */
static float *spiked_rows(void) {
    float *cells = normals((ROWS + 2) * LENGTH), *spike = cells + ROWS * LENGTH;
    const float *strengths = normals(ROWS);
    normalise_f32(spike, LENGTH);
    for (int i = 0; i < ROWS; i++)
        add_scaled_f32(cells + i * LENGTH, 3 * strengths[i], spike, LENGTH);
    return cells;
}

TEST(a_spikes_eigenvector_takes_no_pass) {
    float found[LENGTH], exact[LENGTH];
    Scene s;
    KnownProducts known;
    observe(spiked_rows(), &s);
    const Operator matrix = observation_matrix(&s.observation);
    assert_ok(matrix.apply(matrix.context, s.observation.top.vectors, 1, exact));
    const int64_t passes = observation_passes(&s.observation);
    assert_ok(known_products_create(&s.observation, 1, &known));
    assert_ok(known_products_apply(&known, s.observation.top.vectors, 1, found));
    assert_int_equal(observation_passes(&s.observation), passes);
    for (int j = 0; j < LENGTH; j++)
        assert_close(found[j], exact[j], 1e-3);
    leave(&s);
}

TEST(the_least_energy_is_a_bound_and_is_close_near_the_spike) {
    float *cells = spiked_rows(), *spike = cells + ROWS * LENGTH, *other = spike + LENGTH,
          v[LENGTH], image[LENGTH];
    Scene s;
    observe(cells, &s);
    normalise_f32(other, LENGTH);
    for (int turn = 0; turn <= 8; turn++) {
        mix_f32(v, cos(turn * M_PI / 8), spike, sin(turn * M_PI / 8), other, LENGTH);
        normalise_f32(v, LENGTH);
        assert_ok(observation_apply(&s.observation, v, 1, image));
        const double least = least_energy_along(&s.observation, v),
                     energy = dot_f32(v, image, LENGTH);
        assert_true(least < energy);
        if (turn % 8 == 0) assert_true(least > 0.85 * energy);
    }
    leave(&s);
}

TEST(the_reduced_matrix_is_that_of_the_products_in_uneven_noise) {
    float *cells = normals((ROWS + COUNT) * LENGTH), *directions = cells + ROWS * LENGTH,
          images[COUNT * LENGTH], reduced[COUNT * COUNT];
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < LENGTH; j++)
            cells[i * LENGTH + j] *= (float)((1 + i % 3) * (1 + j % 2));
    Scene s;
    observe(cells, &s);
    assert_true(s.observation.noise_model.uneven_rows && s.observation.noise_model.uneven_columns);
    assert_ok(orthonormalise(directions, COUNT, LENGTH, &memory, &error));
    assert_ok(observation_reduce(&s.observation, directions, COUNT, reduced));
    assert_ok(observation_apply(&s.observation, directions, COUNT, images));
    for (int k = 0; k < COUNT * COUNT; k++)
        assert_close(reduced[k],
                     dot_f32(images + k / COUNT * LENGTH, directions + k % COUNT * LENGTH, LENGTH),
                     1e-5);
    leave(&s);
}

RUN_TESTS(CASE(a_settling_iterate_takes_few_passes_and_keeps_its_product),
          CASE(a_spikes_eigenvector_takes_no_pass),
          CASE(the_least_energy_is_a_bound_and_is_close_near_the_spike),
          CASE(the_reduced_matrix_is_that_of_the_products_in_uneven_noise))
