/* The rows' energy along probes, beside what it could as well have been without a spike. */
#ifndef PLANTED_SPIKE_DETECTION_SURROGATES_H
#define PLANTED_SPIKE_DETECTION_SURROGATES_H

#include "spike/detection/probes.h"
#include "spike/detection/resample.h"
#include "spike/noise/model.h"

/* Each null has its own premise:
 *   shifts      a whitened row is as likely when it is moved round by any lag
 *   shuffles    columns are independent, so each may be rotated among the rows by itself
 *   background  rows of the data are as likely in the background */
typedef enum { NULL_SHIFTS, NULL_SHUFFLES, NULL_BACKGROUND } Null;

typedef struct {
    Samples *samples;
    const NoiseModel *model;
    const Whitener *whitener;
    Null null;
    Part part;
    const float *replaced; /* if not NULL, fresh noise replaces what lies along this unit vector */
} Surrogates;

planted_status resample_energies(const Surrogates *surrogates, const Probes *probes,
                                 Replicates *replicates);

/* Moves an array round by so many places along each axis. */
void roll(const Shape *shape, const int64_t *steps, const float *in, float *out);

/* Rows make units in blocks of a power of two, so that there are at most about `units_max`. With a
 * background, the smaller set keeps enough units, and the larger may lose its last rows. */
typedef struct {
    int64_t rows_each, count[SETS_MAX];
} Blocks;

Blocks blocks_of(const Samples *samples, int64_t least_rows, int64_t units_max);

#endif
