/* The rows' mean, and the sums of blocks of rows that show its noise. */
#ifndef PLANTED_SPIKE_STEADY_MEAN_H
#define PLANTED_SPIKE_STEADY_MEAN_H

#include "spike/detection/surrogates.h"

/* Weighted sums of the rows, block by block, in multiples of the samples' unit. */
typedef struct {
    Samples *samples;
    RowBlocks blocks;
    int set;
    const float *offset; /* the set's mean, less what the mean would be without a signal */
    Units about_null;    /* centred as if there were no signal, for the tests */
    double *about_mean;  /* centred on their own set's mean, for the noise */
    double *weights;
} Sums;

/* The data's mean, less the background's. Its noise has `variance` times a row's variance. */
planted_status mean_signal(const Samples *samples, float **mean, double *variance);

/* Whitens that mean, and turns `variance` into the variance of each whitened coordinate. */
planted_status whitened_mean(const Observation *observation, const float *mean, float **white,
                             double *variance);

planted_status sum_blocks(Samples *samples, const float *mean, Sums *sums);

/* The cosine coefficients of `count` rows. */
planted_status to_cosines(const Samples *samples, const double *rows, int64_t count,
                          float **cosines);

#endif
