/* The fitted whitener against the exact one of a known autoregression. */
#include "checks.h"
#include "spike/noise/autoregression.h"

enum { ROWS = 2000, N = 96, WARM_UP = 60 };

/* x[j] = first x[j - 1] + second x[j - 2] + a standard normal. */
static float *draw_rows(double first, double second) {
    float *rows = NEW(&memory, float, ROWS *N);
    for (int i = 0; i < ROWS; i++) {
        float *x = normals(WARM_UP + N);
        for (int j = 2; j < WARM_UP + N; j++)
            x[j] += (float)(first * x[j - 1] + second * x[j - 2]);
        COPY(rows + i * N, x + WARM_UP, N);
    }
    return rows;
}

/* The whitener's entry in row j and column j - lag, for rows in their own units. */
static double entry(const Samples *samples, const Whitener *w, int64_t j, int64_t lag) {
    for (int b = 0; b < w->bands; b++)
        if (w->lags[b] == lag) return w->taps[b * N + j] / samples->unit;
    return 0;
}

static void check_fit(double first, double second) {
    const planted_matrix data = planted_matrix_f32(draw_rows(first, second), ROWS, N);
    planted_result *result = NULL;
    Job job;
    Samples samples;
    Autoregression model;
    assert_ok(job_begin(&job, &no_options, NULL, &result, &error));
    assert_ok(
        samples_open(&job, &(SampleSource){&data, .shape = {1, {N}}, .center = true}, &samples));
    assert_ok(autoregression_create(&samples, &model));
    assert_ok(autoregression_fit(&samples, LEVELS_EVEN, NULL, true, &model));

    const double taps[8] = {1, -first, -second};
    for (int j = 2; j < N; j++)
        for (int lag = 0; lag < COUNT_OF(taps); lag++)
            assert_close(entry(&samples, &model.whitener, j, lag), taps[lag], 0.02);

    /* The first two places have fewer neighbours, and follow the equations of Yule and Walker. */
    const double correlation = first / (1 - second),
                 variance = 1 / ((1 - square(second)) * (1 - square(correlation))),
                 gain = sqrt(1 - square(second));
    assert_close(entry(&samples, &model.whitener, 0, 0), 1 / sqrt(variance), 0.02);
    assert_close(entry(&samples, &model.whitener, 1, 0), gain, 0.02);
    assert_close(entry(&samples, &model.whitener, 1, 1), -correlation * gain, 0.02);
    assert_ok(job_end(&job, PLANTED_OK));
    planted_result_free(result);
}

TEST(white_noise) {
    check_fit(0, 0);
}

TEST(order_one) {
    check_fit(0.9, 0);
    check_fit(-0.5, 0);
}

TEST(order_two) {
    check_fit(1.1, -0.5);
}

RUN_TESTS(CASE(white_noise), CASE(order_one), CASE(order_two))
