/* Learns the direction behind y = |x . theta| from samples that arrive in batches. */
#include <planted/planted.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DIM = 4, BATCH = 100 };
static const double theta[DIM] = {0.5, -0.5, 0.7, 0.1};

static planted_status feed_batch(planted_stream *stream, planted_error *error) {
    double x[BATCH][DIM], y[BATCH];
    for (int i = 0; i < BATCH; i++) {
        double index = 0;
        for (int j = 0; j < DIM; j++) {
            x[i][j] = sqrt(12) * ((double)rand() / RAND_MAX - 0.5);
            index += x[i][j] * theta[j];
        }
        y[i] = fabs(index);
    }
    planted_matrix inputs = planted_matrix_f64(x[0], BATCH, DIM),
                   labels = planted_matrix_f64(y, BATCH, 1);
    return planted_stream_feed(stream, &inputs, &labels, error);
}

int main(void) {
    planted_options *options = planted_stream_options_create();
    planted_stream *stream = NULL;
    planted_result *result = NULL;
    planted_error error;

    planted_status status = planted_options_set(options, "link", "abs", &error);
    if (!status) status = planted_stream_create(DIM, options, &stream, &error);
    for (int batch = 0; batch < 50 && !status; batch++)
        status = feed_batch(stream, &error);
    if (!status) status = planted_stream_result(stream, &result, &error);
    if (!status) {
        const double *direction = planted_result_vector(result, "direction", NULL);
        double along = 0;
        for (int j = 0; j < DIM; j++)
            along += direction[j] * theta[j];
        printf("cosine %.3f\n", fabs(along));
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    planted_result_free(result);
    planted_stream_free(stream);
    planted_options_free(options);
    return status != PLANTED_OK;
}
