#include "checks.h"

enum { ROWS = 50, LENGTH = 20 };

static planted_recovery *fitted(const planted_matrix *data, planted_options *options,
                                planted_result **result) {
    planted_recovery *recovery = NULL;
    assert_ok(planted_spike_fit(data, NULL, options, &recovery, result, &error));
    planted_options_free(options);
    return recovery;
}

TEST(a_recovery_outlives_its_result_and_comes_back_from_bytes) {
    const planted_matrix data = planted_matrix_f32(normals(ROWS * LENGTH), ROWS, LENGTH);
    planted_result *result = NULL;
    planted_recovery *copy = NULL,
                     *recovery = fitted(&data,
                                        WITH(planted_spike_options_create(), "components", "2",
                                             "with-scores", "true", "with-pca", "true"),
                                        &result);
    const double *scores =
        CLONE(&memory, double, planted_result_matrix(result, "scores").data, 2 * ROWS);
    planted_result_free(result);
    int64_t size = 0;
    assert_ok(planted_recovery_to_bytes(recovery, NULL, 0, &size, &error));
    char *bytes = NEW(&memory, char, size + 1) + 1; /* they need not be aligned */
    assert_int_equal(planted_recovery_to_bytes(recovery, bytes, size - 1, &size, &error),
                     PLANTED_BAD_CALL);
    assert_ok(planted_recovery_to_bytes(recovery, bytes, size, &size, &error));
    planted_recovery_free(recovery);
    assert_ok(planted_recovery_from_bytes(bytes, size, &copy, &error));
    ZERO(bytes, size);
    planted_options *options = WITH(planted_recovery_apply_options_create(), "with-scores", "true");
    assert_ok(planted_recovery_apply(copy, &data, options, &result, &error));
    const double *again = planted_result_matrix(result, "scores").data;
    for (int i = 0; i < 2 * ROWS; i++)
        assert_close(again[i], scores[i], 1e-4);
    assert_false(planted_result_has(result, "denoised"));
    planted_options_free(options);
    planted_result_free(result);
    planted_recovery_free(copy);
}

static int identity(void *unused, const float *in, int64_t count, float *out) {
    (void)unused;
    COPY(out, in, count * LENGTH);
    return 0;
}

TEST(wrong_calls_are_refused) {
    const planted_matrix data = planted_matrix_f32(normals(ROWS * LENGTH), ROWS, LENGTH);
    planted_result *result = NULL;
    planted_recovery *recovery = fitted(&data, NULL, &result), *other = recovery;
    planted_options *options =
        WITH(planted_spike_options_create(), "noise", "1", "with-scores", "true");
    planted_result_free(result);
    const planted_status statuses[] = {
        planted_spike_fit(&data, NULL, NULL, NULL, &result, &error),
        planted_spike_fit(NULL, NULL, NULL, &other, &result, &error),
        planted_spike_recover_operator(identity, NULL, LENGTH, ROWS, NULL, options, &result,
                                       &error),
        planted_recovery_apply(NULL, &data, NULL, &result, &error),
        planted_recovery_apply(recovery, &data, NULL, &result, &error),
        planted_recovery_apply(recovery, &data, options, &result, &error),
        planted_recovery_describe(NULL, &result, &error),
        planted_recovery_set_names(recovery, (const char *[]){"one"}, 1, &error),
        planted_recovery_save(NULL, "unwritten", &error),
        planted_recovery_save(recovery, NULL, &error)};
    for (int i = 0; i < COUNT_OF(statuses); i++)
        assert_int_equal(statuses[i], PLANTED_BAD_CALL);
    assert_null(other);
    assert_null(result);
    planted_options_free(options);
    planted_recovery_free(recovery);
}

RUN_TESTS(CASE(a_recovery_outlives_its_result_and_comes_back_from_bytes),
          CASE(wrong_calls_are_refused))
