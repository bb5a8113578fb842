/* Surrogate data tests: the rows' energy along each template, against that of copies of the rows in
 * which a spike would be scrambled. */
#ifndef PLANTED_SPIKE_DETECTION_SURROGATES_H
#define PLANTED_SPIKE_DETECTION_SURROGATES_H

#include "spike/detection/resample.h"
#include "spike/observation.h"
#include "spike/solvers/templates.h"

/* The null is one of three, each with its own premise:
 *   TEST_SHIFTS      a whitened row is as likely after any circular shift
 *   TEST_SHUFFLES    columns are independent, so each may be rotated among the rows by itself
 *   TEST_BACKGROUND  rows are exchangeable between the data and the background */
typedef struct {
    Samples *samples;
    const NoiseModel *model;
    const Whitener *whitener;
    SpikeTest null;
    Part part;
    const float *replaced; /* if not NULL, fresh noise replaces what lies along this unit vector */
} Surrogates;

/* The null that suits the observation's noise, for this part of its rows. */
Surrogates surrogates_for(Observation *observation, Part part);

planted_status resample_energies(const Surrogates *surrogates, const Templates *templates,
                                 Replicates *replicates);

/* Resampling costs time for each unit, so many rows are summed in blocks. The observed sum is the
 * same, and with this many units its null variance is still known to sqrt(2/256), or 9%. */
enum { UNITS_MAX = 256 };

/* Blocks of a power of two rows, at most about `units_max` of them. With a background, the smaller
 * set keeps enough blocks, and the larger may lose its last rows. */
typedef struct {
    int64_t rows_each, count[SETS_MAX];
} RowBlocks;

RowBlocks blocks_of(const Samples *samples, int64_t least_rows, int64_t units_max);

#endif
