/* What only the C API offers: strided views, callbacks and cancelling. */
#include "checks.h"

enum { LATENTS = 4, LENGTH = 60, SAMPLES = 300 };
static float *basis, *samples, *spike;

/* G(x) = relu(basis x) */
static int generator(void *context, const float *latents, const float *cotangents, int64_t count,
                     float *out) {
    if (cotangents) ZERO(out, count * LATENTS);
    for (int64_t i = 0; i < count * LENGTH; i++) {
        const float *row = basis + i % LENGTH * LATENTS;
        float value = (float)plain_dot(row, latents + i / LENGTH * LATENTS, LATENTS);
        if (!cotangents) out[i] = fmaxf(value, 0);
        for (int k = 0; cotangents && value > 0 && k < LATENTS; k++)
            out[i / LENGTH * LATENTS + k] += cotangents[i] * row[k];
    }
    return context && --*(int *)context < 0;
}

static int covariance(void *context, const float *in, int64_t count, float *out) {
    ZERO(out, count * LENGTH);
    for (int64_t v = 0; v < count; v++)
        for (const float *row = samples; row < samples + SAMPLES * LENGTH; row += LENGTH) {
            float score = (float)plain_dot(row, in + v * LENGTH, LENGTH) / SAMPLES;
            for (int j = 0; j < LENGTH; j++)
                out[v * LENGTH + j] += score * row[j];
        }
    return context != NULL;
}

static planted_prior *plant(int *calls_allowed) {
    planted_prior *prior = NULL;
    basis = normals(LENGTH * LATENTS);
    samples = normals(SAMPLES * LENGTH);
    spike = NEW(&memory, float, LENGTH);
    generator(NULL, (float[]){0.2f, -0.1f, 0.2f, 0.15f}, NULL, 1, spike);
    const float *loadings = normals(SAMPLES);
    for (int i = 0; i < SAMPLES * LENGTH; i++)
        samples[i] += loadings[i / LENGTH] * spike[i % LENGTH];
    assert_ok(
        planted_prior_from_generator(generator, calls_allowed, LATENTS, LENGTH, &prior, &error));
    return prior;
}

static double *estimate_of(planted_result *result) {
    double *estimate =
        CLONE(&memory, double, planted_result_vector(result, "estimate", NULL), LENGTH);
    planted_result_free(result);
    return estimate;
}

TEST(callbacks_and_strided_views_give_one_answer) {
    planted_prior *prior = plant(NULL);
    planted_options *options = WITH(planted_spike_options_create(), "noise", "1");
    planted_result *result = NULL;
    assert_ok(planted_spike_recover_operator(covariance, NULL, LENGTH, SAMPLES, prior, options,
                                             &result, &error));
    assert_string_equal(planted_result_text(result, "method"), "mm");
    const double *from_operator = estimate_of(result);
    for (int j = 0; j < LENGTH; j++)
        assert_close(from_operator[j], spike[j], 0.12);

    double *spread = NEW(&memory, double, 2 * SAMPLES * LENGTH);
    for (int i = 0; i < SAMPLES * LENGTH; i++)
        spread[2 * (i % LENGTH * SAMPLES + i / LENGTH)] = samples[i];
    const planted_matrix views[] = {
        planted_matrix_f32(samples, SAMPLES, LENGTH),
        {spread, PLANTED_FLOAT64, SAMPLES, LENGTH, 2, 2 * SAMPLES, false},
        {samples + (SAMPLES - 1) * LENGTH, PLANTED_FLOAT32, SAMPLES, LENGTH, -LENGTH, 1, false}};
    for (int i = 0; i < COUNT_OF(views); i++) {
        assert_ok(planted_spike_recover(&views[i], prior, WITH(options, "center", "false"), &result,
                                        &error));
        const double *estimate = estimate_of(result);
        for (int j = 0; j < LENGTH; j++)
            assert_close(estimate[j], from_operator[j], 5e-3);
    }
    planted_options_free(options);
    planted_prior_free(prior);
}

static int cancel(void *context, const char *stage, double fraction) {
    return !context && stage && fraction <= 1;
}

TEST(every_callback_can_cancel) {
    int calls_allowed = 5;
    planted_prior *prior = plant(&calls_allowed);
    planted_options *options = WITH(planted_spike_options_create(), "noise", "1");
    planted_matrix data = planted_matrix_f32(samples, SAMPLES, LENGTH);
    planted_result *result = NULL;
    assert_int_equal(planted_spike_recover(&data, prior, NULL, &result, &error), PLANTED_CANCELLED);
    assert_int_equal(planted_spike_recover_operator(covariance, &data, LENGTH, SAMPLES, NULL,
                                                    options, &result, &error),
                     PLANTED_CANCELLED);
    planted_options_set_progress(options, cancel, NULL);
    assert_int_equal(planted_spike_recover(&data, NULL, options, &result, NULL), PLANTED_CANCELLED);
    planted_options_free(options);
    options = WITH(planted_sgd_options_create(), "link", "tanh", "dim", "100", "steps", "1e14",
                   "trials", "64");
    planted_options_set_progress(options, cancel, NULL);
    assert_int_equal(planted_sgd_run(options, &result, &error), PLANTED_CANCELLED);
    assert_null(result);
    planted_options_free(options);
    planted_prior_free(prior);
}

TEST(wrong_options_are_refused) {
    planted_options *options = planted_sgd_options_create();
    planted_result *result = NULL;
    planted_matrix data = planted_matrix_f32(normals(6), 3, 2);
    assert_int_equal(planted_options_set(options, "trails", "3", &error), PLANTED_BAD_CALL);
    assert_int_equal(planted_options_set_number(options, "trials", 2.5, &error), PLANTED_BAD_CALL);
    assert_int_equal(planted_spike_recover(&data, NULL, options, &result, &error),
                     PLANTED_BAD_CALL);
    assert_non_null(strstr(error.message, "made for sgd"));
    planted_options_free(options);
}

/* Stands for a second process whose kernels have another name of the same length. */
static int sum_with_other_kernels(void *context, double *values, int64_t count) {
    (void)context;
    const double first = values[0];
    for (int64_t i = 0; i < count; i++)
        values[i] += values[i] == first           ? first + 1
                     : values[i] == square(first) ? square(first + 1)
                                                  : values[i];
    return 0;
}

TEST(shares_on_unlike_kernels_are_refused) {
    const planted_matrix rows = planted_matrix_f32(normals(SAMPLES * LENGTH), SAMPLES, LENGTH);
    planted_result *result = NULL;
    assert_int_equal(planted_spike_recover_share(&rows, 0, sum_with_other_kernels, NULL, NULL, NULL,
                                                 &result, &error),
                     PLANTED_BAD_CALL);
    assert_non_null(strstr(error.message, "PLANTED_KERNELS"));
}

RUN_TESTS(CASE(shares_on_unlike_kernels_are_refused),
          CASE(callbacks_and_strided_views_give_one_answer), CASE(every_callback_can_cancel),
          CASE(wrong_options_are_refused))
