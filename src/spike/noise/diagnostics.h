/* Residual diagnostics: one pass that asks how whitened rows differ from independent standard
 * normals. A row's level is its variance. */
#ifndef PLANTED_SPIKE_NOISE_DIAGNOSTICS_H
#define PLANTED_SPIKE_NOISE_DIAGNOSTICS_H

#include "spike/noise/components.h"

/* With an excess kurtosis k, a squared cell has variance 2 + k instead of 2. Up to this k, the
 * standard deviation of the energy along a direction is at most 12% above the Gaussian theory's,
 * and much less for a direction that is spread over many columns. */
static const double excess_kurtosis_max = 0.5;

typedef struct {
    /* If above zero, only about this many cells are looked at, and the other rows' levels are 0. */
    int64_t cells_max;
    double *levels[SETS_MAX];   /* each row's variance before its weight; 0 if it is left out */
    double *freedoms[SETS_MAX]; /* the residual degrees of freedom behind each level */
    double mean_level, geometric_level;
    double level_spread;    /* their squared coefficient of variation, beyond chance */
    double kurtosis;        /* of cells, each in units of its row's level */
    double row_correlation; /* between each row and the next */

    /* Each is true only if white noise would rarely give it. */
    bool influential_row; /* its leverage is more than Gaussian strengths would give */
    bool uneven_rows, loud_row, correlated, heavy_tails, rare_events, dependent_rows;
} Diagnostics;

planted_status diagnostics_create(const Samples *samples, Diagnostics *diagnostics);

/* The first `removed` of the components are taken out; `components` may be NULL if that is 0. */
planted_status diagnose_noise(Samples *samples, const Whitener *whitener,
                              const Components *components, int removed, Diagnostics *diagnostics);

#endif
