/* Usage: bench_recovery REPEATS METHOD DATA [PRIOR]. Prints the best seconds of a recovery on one
 * thread, timed as the peers are: on an array in memory, after a first run. */
#include "base/arena.h"
#include "base/numbers.h"
#include "planted/planted.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    planted_array *array = NULL;
    planted_prior *prior = NULL;
    if (count < 4 || planted_array_load(words[3], NULL, &array, NULL) != PLANTED_OK) return 1;
    if (count > 4 && planted_prior_load(words[4], NULL, &prior, NULL) != PLANTED_OK) return 1;
    planted_options *options = planted_spike_options_create();
    planted_options_set(options, "method", words[2], NULL);
    planted_options_set(options, "threads", "1", NULL);
    Arena arena = {0};
    planted_matrix data = planted_array_matrix(array);
    data.data = arena_copy(&arena, data.data, data.rows * data.columns,
                           data.type == PLANTED_FLOAT32 ? 4 : 8);
    double best = INFINITY;
    for (long repeat = 0; repeat <= strtol(words[1], NULL, 10); repeat++) {
        planted_result *result = NULL;
        if (planted_spike_recover(&data, prior, options, &result, NULL) != PLANTED_OK) return 1;
        if (repeat > 0) best = fmin(best, planted_result_number(result, "seconds"));
        planted_result_free(result);
    }
    printf("%g\n", best);
    arena_release(&arena);
    planted_options_free(options);
    planted_prior_free(prior);
    planted_array_free(array);
    return 0;
}
