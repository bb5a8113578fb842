/* Fits y = f(x . theta) without being told f, which here is a cosine. */
#include <planted/planted.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 400, INPUTS = 3 };
static const double theta[INPUTS] = {0.6, 0, -0.8};
static double cells[ROWS][INPUTS + 1];

int main(void) {
    for (int i = 0; i < ROWS; i++) {
        double index = 0;
        for (int j = 0; j < INPUTS; j++) {
            cells[i][j] = 4.0 * rand() / RAND_MAX - 2;
            index += cells[i][j] * theta[j];
        }
        cells[i][INPUTS] = cos(2 * index) + 0.2 * rand() / RAND_MAX;
    }
    const char *const names[] = {"a", "b", "c", "y"};
    planted_matrix values = planted_matrix_f64(cells[0], ROWS, INPUTS + 1);
    planted_options *options = planted_index_options_create();
    planted_table *table = NULL;
    planted_result *result = NULL;
    planted_error error;

    planted_status status = planted_options_set(options, "target", "y", &error);
    if (!status) status = planted_table_create(ROWS, &table, &error);
    if (!status) status = planted_table_add_numbers(table, names, &values, &error);
    if (!status) status = planted_index_fit(table, options, NULL, &result, &error);
    if (!status) {
        const double *direction = planted_result_vector(result, "direction", NULL);
        double along = 0;
        for (int j = 0; j < INPUTS; j++)
            along += direction[j] * theta[j];
        printf("cosine %.3f\n", fabs(along));
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    planted_result_free(result);
    planted_table_free(table);
    planted_options_free(options);
    return status != PLANTED_OK;
}
