/* Products with the caller's data, in place. Rows are cut into slabs that depend on the data's size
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

/* The cells that are missing or left out. Those of row i run from starts[i] to starts[i + 1]. */
typedef struct {
    int64_t *starts; /* NULL if there are none */
    int32_t *columns;
    float *values; /* what stands in for each, standardised */
    bool imputed;  /* the values are imputed; otherwise they are zero */
    int imputations;
    double share; /* of the cells in the rows and columns that count */
} MissingCells;

/* White noise that is added to the rows, the same in every pass. */
typedef struct {
    const float *levels; /* each column's in a row of weight 1, times `gain`; NULL for none */
    double gain;
    uint64_t seed, set;
} Dither;

typedef struct {
    planted_matrix matrix;
    Share share;
    bool centered;
    int64_t all_rows, kept_rows; /* of every process */
    double gain;
    double *mean, *energies; /* each column's; energies are sums of squares about the mean */
    int64_t passes;

    MissingCells missing;
    double *presence; /* the share of each column that is observed; NULL without missing cells */
    float *weights;   /* each row's precision, or 0 if it is left out; NULL for all ones */
    float limit;      /* if above zero, entries are clipped to this size */
    Dither dither;

    bool direct;       /* float32 rows, which kernels read as they lie; others go through a stage */
    bool centers_late; /* the mean is so small that it can be taken off after the product */
    bool backwards;    /* passes alternate, so that each starts on the slabs still in cache */
    int threads;
    int64_t slabs, slab_rows, tile_rows;
    float *copy; /* small data that are not direct are standardised once, and kept */
    float *mean_f32, *zeros, *vectors, *stages, *tile_sums;
    double *slab_sums;
} DataMatrix;

/* Takes the one pass that finds `mean` (zero unless `center`) and `energies`. They are not finite
 * if a cell is not, or is huge: `find_flaws` then mends them. */
planted_status data_open(const Job *job, const planted_matrix *matrix, Share share, bool center,
                         DataMatrix *data);

static inline bool data_is_finite(const DataMatrix *data) {
    return isfinite(mean_of(data->energies, data->matrix.columns));
}

static inline double data_freedom(const DataMatrix *data) {
    return (double)(data->kept_rows - data->centered);
}

static inline double data_weight(const DataMatrix *data, int64_t row) {
    return data->weights ? data->weights[row] : 1;
}

/* A job cannot know how many passes it will need, so its progress only approaches 1. */
static inline planted_status data_progress(const Job *job, int64_t passes) {
    enum { PASSES_TO_HALFWAY = 30 };
    return job_progress(job, "recovering", (double)passes / (double)(passes + PASSES_TO_HALFWAY));
}

/* A power of two that brings this size near 1. */
double data_gain_for(const planted_matrix *matrix, double size);

/* Call it after changing the mean, the gain, the missing cells, the limit, the dither or the
 * weights. */
planted_status data_refresh(const Job *job, DataMatrix *data);

/* Copies standardised rows. A row that is left out is zero. */
void data_stage(const DataMatrix *data, bool without_dither, int64_t first, int64_t count,
                float *rows);

/* Replaces each value by its sum over the processes. */
planted_status data_sum(const Job *job, const DataMatrix *data, double *values, int64_t count);

/* out = factor Y'D Y v, for each of the `count` rows v of `in`. NULL stands for the identity, both
 * as `in` and as the `weights` of the rows, which make D. */
planted_status data_gram(const Job *job, DataMatrix *data, const float *weights, double factor,
                         const float *in, int64_t count, float *out);

/* out = factor Y v, for a symmetric Y. */
void data_product(DataMatrix *data, double factor, const float *in, int64_t count, float *out);

#endif
