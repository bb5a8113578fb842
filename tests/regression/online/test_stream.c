#include "checks.h"

enum { DIM = 12, ROWS = 20000 };

static const double *learn(const float *x, const float *y, int64_t batch) {
    planted_options *options = WITH(planted_stream_options_create(), "link", "t^3-3*t");
    planted_stream *stream = NULL;
    planted_result *result = NULL;
    assert_ok(planted_stream_create(DIM, options, &stream, &error));
    for (int64_t first = 0; first < ROWS; first += batch) {
        planted_matrix inputs =
                           planted_matrix_f32(x + first * DIM, smaller(batch, ROWS - first), DIM),
                       labels = planted_matrix_f32(y + first, 1, inputs.rows);
        planted_matrix missing = planted_matrix_f32(&(float){NAN}, 1, 1);
        assert_int_equal(planted_stream_feed(stream, &inputs, &missing, &error), PLANTED_BAD_DATA);
        assert_ok(planted_stream_feed(stream, &inputs, &labels, &error));
    }
    assert_ok(planted_stream_result(stream, &result, &error));
    const double *direction =
        CLONE(&memory, double, planted_result_vector(result, "direction", NULL), DIM);
    planted_result_free(result);
    planted_stream_free(stream);
    planted_options_free(options);
    return direction;
}

TEST(batches_of_any_size_learn_the_same_direction) {
    const float *x = normals(ROWS * DIM);
    float *y = NEW(&memory, float, ROWS);
    for (int i = 0; i < ROWS; i++) {
        float t = 0.6f * x[i * DIM + 2] - 0.8f * x[i * DIM + 7];
        y[i] = t * t * t - 3 * t;
    }
    const double *whole = learn(x, y, ROWS), *pieces = learn(x, y, 7);
    assert_close(0.6 * whole[2] - 0.8 * whole[7], 1, 1e-4);
    assert_memory_equal(whole, pieces, DIM * sizeof *whole);
}

/* It was stored after 3000 samples of tanh(0.6 x1 - 0.8 x2). */
TEST(a_stored_state_carries_on) {
    planted_options *options = WITH(planted_stream_options_create(), "link", "tanh");
    planted_array *stored = NULL;
    planted_stream *stream = NULL;
    planted_result *result = NULL;
    assert_ok(planted_array_load("tests/data/stream_v1.npy", NULL, &stored, &error));
    const planted_matrix saved = planted_array_matrix(stored);
    assert_ok(planted_stream_create(3, options, &stream, &error));
    assert_ok(planted_stream_restore(stream, &saved, &error));
    assert_ok(planted_stream_result(stream, &result, &error));
    assert_close(planted_result_number(result, "samples"), 3000, 0);
    assert_close(dot(planted_result_vector(result, "direction", NULL), (double[]){0.6, -0.8, 0}, 3),
                 1, 1e-4);
    planted_result_free(result);
    planted_stream_free(stream);
    planted_array_free(stored);
    planted_options_free(options);
}

RUN_TESTS(CASE(a_stored_state_carries_on), CASE(batches_of_any_size_learn_the_same_direction))
