/* Columns that are noisier than others. */
#ifndef PLANTED_SPIKE_NOISE_COLUMNS_H
#define PLANTED_SPIKE_NOISE_COLUMNS_H

#include "spike/choices.h"
#include "spike/noise/components.h"

/* A whitener that follows `base` by a scale for each column. */
typedef struct {
    Samples *samples;
    Selection selection;
    LevelChoice choice;
    double kurtosis; /* of the whitened noise, which sets how much variances differ by chance */
    const Whitener *base;

    Whitener whitener;
    bool uneven;
    float *scales, *taps;
    double *variances;
} ColumnFit;

/* The caller fills in the first five fields. It scales the columns as if they held noise alone. */
planted_status columns_begin(ColumnFit *fit);

/* Whether the columns are even beside these components, which were found under the whitener. */
bool columns_are_even(ColumnFit *fit, const Components *components);

/* Given components that were found under the whitener, it scales the columns by what they leave,
 * and finds them again, until both converge. */
planted_status columns_refine(ColumnFit *fit, Components *components);

#endif
