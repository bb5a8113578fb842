/* One pass that asks how whitened rows differ from independent standard normals. */
#ifndef PLANTED_SPIKE_NOISE_SURVEY_H
#define PLANTED_SPIKE_NOISE_SURVEY_H

#include "spike/noise/components.h"

/* An excess kurtosis k raises the variance of a direction's energy by up to k/2, and moves the top
 * eigenvalue by about k n^(-1/3) of its own spread. Below this the Gaussian theory still holds. */
static const double excess_kurtosis_max = 0.5;

typedef struct {
    int64_t
        cells_max; /* if above zero, only about this many are looked at, and some levels are 0 */
    double *levels[SETS_MAX]; /* each row's variance before its weight; 0 if it is left out */
    double mean_level, geometric_level;
    double level_spread;    /* their squared coefficient of variation, beyond chance */
    double kurtosis;        /* of cells, each in units of its row's level */
    double row_correlation; /* between each row and the next */

    /* Each is true only if white noise would rarely give it. */
    bool telling_row; /* one row holds more of a component than Gaussian strengths would give it */
    bool uneven_rows, loud_row, correlated, heavy_tails, rare_events, dependent_rows;
} Survey;

planted_status survey_create(const Samples *samples, Survey *survey);

/* The first `removed` of the components are taken out; `components` may be NULL if that is 0. */
planted_status survey_noise(Samples *samples, const Whitener *whitener,
                            const Components *components, int removed, Survey *survey);

#endif
