/* Passes over the caller's data, in place. Rows are cut into slabs that depend on the data's size
 * alone, and the slabs' sums are added in order, so results do not depend on the threads.
 *
 * All results refer to the standardised entries (entry - mean) * gain, where the gain is a power of
 * two that brings them near 1 and so keeps float32 far from overflow. */
#ifndef PLANTED_SPIKE_DATA_MATRIX_H
#define PLANTED_SPIKE_DATA_MATRIX_H

#include "base/job.h"
#include "planted/spike.h"

/* How this process's rows stand among those of others. Without `sum`, they are all there is. */
typedef struct {
    int64_t first_row;
    planted_sum sum;
    void *context;
} Share;

typedef struct {
    planted_matrix matrix;
    Share share;
    int64_t all_rows; /* of every process */
    double gain;
    double *mean, *energies; /* each column's; energies are sums of squares about the mean */

    bool direct;       /* float32 rows, which kernels read as they lie; others go through a stage */
    bool centers_late; /* the mean is so small that it can be taken off after the product */
    bool backwards;    /* passes alternate, so that each starts on the slabs still in cache */
    int threads;
    int64_t slabs, slab_rows, tile_rows;
    float *copy; /* small data that are not direct are standardised once, and kept */
    float *mean_f32, *zeros, *vectors, *stages, *tile_sums;
    double *slab_sums;
} DataMatrix;

/* Takes the one pass that finds `mean` (zero unless `center`) and `energies`. */
planted_status data_open(const Job *job, const planted_matrix *matrix, Share share, bool center,
                         DataMatrix *data);
planted_status data_check_symmetric(const DataMatrix *data, planted_error *error);

/* out = factor Y'Y v, for each of the `count` rows v of `in`. NULL stands for the identity. */
planted_status data_gram(const Job *job, DataMatrix *data, double factor, const float *in,
                         int64_t count, float *out);

/* out = factor Y v, for a symmetric Y. */
void data_product(DataMatrix *data, double factor, const float *in, int64_t count, float *out);

#endif
