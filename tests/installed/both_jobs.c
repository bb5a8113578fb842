/* Usage: both_jobs TABLE.npy SEED. Prints the direction for its last column, and then the spike. */
#include <planted/planted.h>
#include <stdio.h>

static void print(const planted_result *result, const char *key) {
    int64_t count = 0;
    const double *values = planted_result_vector(result, key, &count);
    for (int64_t i = 0; i < count; i++)
        printf("%.17g\n", values[i]);
}

int main(int count, char **words) {
    planted_array *array = NULL;
    planted_table *table = NULL;
    planted_result *fit = NULL, *recovery = NULL;
    if (count != 3 || planted_array_load(words[1], NULL, &array, NULL) != PLANTED_OK) return 1;
    const planted_matrix data = planted_array_matrix(array);
    planted_options *index = planted_index_options_create(),
                    *spike = planted_spike_options_create();
    char target[32] = "";
    snprintf(target, sizeof target, "x%d", (int)data.columns);
    const int failed = planted_options_set(index, "target", target, NULL) ||
                       planted_options_set(index, "seed", words[2], NULL) ||
                       planted_options_set(spike, "seed", words[2], NULL) ||
                       planted_table_create(data.rows, &table, NULL) ||
                       planted_table_add_numbers(table, NULL, &data, NULL) ||
                       planted_index_fit(table, index, NULL, &fit, NULL) ||
                       planted_spike_recover(&data, NULL, spike, &recovery, NULL);
    if (failed) return 1;
    print(fit, "direction");
    print(recovery, "estimate");
    return 0;
}
