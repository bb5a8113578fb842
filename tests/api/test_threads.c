/* Jobs on separate threads, which share a prior, data and a table, give what they give alone. */
#include "checks.h"

#include <pthread.h>

enum { THREADS = 4, LENGTH = 784, COLUMNS = 6 };

typedef struct {
    const planted_prior *prior;
    const planted_matrix *data;
    const planted_table *table;
    int seed;
    double estimate[LENGTH], direction[COLUMNS - 1];
} Work;

static void *work(void *argument) {
    Work *w = argument;
    planted_options *options[] = {planted_spike_options_create(), planted_index_options_create()};
    planted_result *results[] = {NULL, NULL};
    planted_options_set_number(options[0], "seed", w->seed, NULL);
    planted_options_set(options[0], "method", "amp", NULL);
    planted_options_set(options[0], "iterations", "6", NULL);
    planted_options_set(options[1], "target", w->seed % 2 ? "x1" : "x2", NULL);
    if (planted_index_fit(w->table, options[1], NULL, &results[1], NULL) == PLANTED_OK)
        COPY(w->direction, planted_result_vector(results[1], "direction", NULL), COLUMNS - 1);
    if (planted_spike_recover(w->data, w->prior, options[0], &results[0], NULL) == PLANTED_OK)
        COPY(w->estimate, planted_result_vector(results[0], "estimate", NULL), LENGTH);
    for (int i = 0; i < 2; i++) {
        planted_result_free(results[i]);
        planted_options_free(options[i]);
    }
    return NULL;
}

TEST(threads_share_what_is_const) {
    const planted_matrix data = planted_matrix_f32(normals(50 * LENGTH), 50, LENGTH),
                         cells = planted_matrix_f32(normals(300 * COLUMNS), 300, COLUMNS);
    planted_prior *prior = NULL;
    planted_table *table = NULL;
    assert_ok(planted_prior_load("examples/data/fashion_conv.onnx", NULL, &prior, &error));
    assert_ok(planted_table_create(cells.rows, &table, &error));
    assert_ok(planted_table_add_numbers(table, NULL, &cells, &error));
    Work together[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        together[i] = (Work){prior, &data, table, .seed = i};
        assert_int_equal(pthread_create(&threads[i], NULL, work, &together[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++) {
        Work alone = {prior, &data, table, .seed = i};
        work(&alone);
        assert_true(alone.estimate[400] != 0 && alone.direction[0] != 0);
        assert_memory_equal(alone.estimate, together[i].estimate, sizeof alone.estimate);
        assert_memory_equal(alone.direction, together[i].direction, sizeof alone.direction);
    }
    planted_table_free(table);
    planted_prior_free(prior);
}

RUN_TESTS(CASE(threads_share_what_is_const))
