/* Times the fused product Y'(Y v) beside a bare read of the same 650 MB, on one thread.
 * Prints the best seconds of each as JSON. */
#include "linalg/vectors.h"
#include "random/rng.h"
#include "spike/data/matrix.h"

#include <omp.h>
#include <stdio.h>

enum { ROWS = 20000, COLUMNS = 8192, REPEATS = 9, STREAMS_MAX = 8 };

typedef uint32_t Line __attribute__((vector_size(64)));

#ifdef __x86_64__
#define FOR_EACH_PROCESSOR __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif

/* Processors differ in how many streams read fastest, so the caller tries several. */
FOR_EACH_PROCESSOR static uint32_t bare_read(const Line *lines, int64_t count, int streams) {
    Line seen = {0};
    const int64_t length = count / streams;
    for (int64_t i = 0; i < length; i += 4)
        for (const Line *at = lines + i; at < lines + count; at += length)
            seen ^= (at[0] ^ at[1]) ^ (at[2] ^ at[3]);
    uint32_t all = 0;
    for (int lane = 0; lane < 16; lane++)
        all ^= seen[lane];
    return all;
}

static planted_status measure(const Job *job) {
    const int64_t size = (int64_t)ROWS * COLUMNS;
    float *numbers = NEW(job->scratch, float, size), *image = NEW(job->scratch, float, COLUMNS);
    TRY(job_memory(job));
    draw_normals((RngKey){0}, numbers, size);
    planted_matrix matrix = planted_matrix_f32(numbers, ROWS, COLUMNS);
    DataMatrix data;
    TRY(data_open(job, &matrix, (Share){0}, true, &data));
    double read = INFINITY, pass = INFINITY;
    uint32_t checksum = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        for (int streams = 1; streams <= STREAMS_MAX; streams *= 2) {
            double start = omp_get_wtime();
            checksum += bare_read((const Line *)numbers, size / 16, streams);
            read = fmin(read, omp_get_wtime() - start);
        }
        double start = omp_get_wtime();
        TRY(data_gram(job, &data, NULL, 1, numbers, 1, image));
        pass = fmin(pass, omp_get_wtime() - start);
    }
    printf("{\"read\": %g, \"pass\": %g, \"checksum\": %u}\n", read, pass, checksum);
    return PLANTED_OK;
}

int main(void) {
    planted_result *result = NULL;
    Job job;
    planted_status status = job_begin(&job, &no_options, NULL, &result, NULL);
    job.threads = 1;
    status = job_end(&job, status == PLANTED_OK ? measure(&job) : status);
    planted_result_free(result);
    return status != PLANTED_OK;
}
