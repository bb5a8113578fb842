/* A fit in progress, and the steps that the noise models share. */
#ifndef PLANTED_SPIKE_NOISE_STEPS_H
#define PLANTED_SPIKE_NOISE_STEPS_H

#include "spike/noise/autoregression.h"
#include "spike/noise/diagnostics.h"
#include "spike/noise/model.h"

/* Rounds stop once the log of the rows' weights moves by less than the first of these, in root mean
 * square, and the log of the noise's variance by less than the second. Weights that are off by 10%
 * cost the square of that, 1%, in efficiency. A variance that is off by 2% moves an amplitude by
 * 1%. */
static const double weights_tolerance = 0.1, level_tolerance = 0.02;

/* A budget for fits that impute. By `imputation_is_done` it allows for about half the cells
 * missing. */
enum { IMPUTATION_ROUNDS_MAX = 16 };

/* Under heavy tails an eigenvalue is divided by this before it is judged, because rare events that
 * meet in one row make eigenvalues past the edge. It is empirical; see bench/spike_constants.py. */
static const double heavy_margin = 2;

typedef struct {
    Samples *samples;
    NoiseModel *model;
    const NoiseSettings *settings;
    ColumnFit columns;
    Components components;
    Diagnostics diagnostics;
    float *base_taps;
    int strong;                /* components that are strong enough to be imputed with */
    bool has_only_glanced;     /* the first diagnostics saw a few of the rows */
    bool tried_even_columns;   /* in vain, with the rows as they came */
    bool has_long_tail;        /* correlation between neighbours is weak spikes, and not noise */
    bool components_are_final; /* nothing has changed the rows or the whitener since they were found
                                */
} NoiseFit;

/* A textbook method looks only one component further, to stay quick. */
static inline int first_capacity(const NoiseSettings *settings) {
    return settings->spikes + (settings->as_given ? 1 : FURTHER_SPIKES);
}

/* What an autoregression may do with the columns, given the white fit. */
static inline LevelChoice stationary_columns(const NoiseFit *fit) {
    return fit->columns.uneven ? fit->settings->columns : LEVELS_EVEN;
}

/* Scales the columns as if they held noise alone. Constant ones get no weight, and those with
 * missing cells are scaled up to make good the zeros. */
planted_status begin_columns(NoiseFit *fit);

/* The same, and then the diagnostics with no component taken out. */
planted_status diagnose_whole_rows(NoiseFit *fit);

/* Weighs each row by the inverse of its variance in the latest diagnostics, or all alike. The
 * data's weights average 1, so that a spike keeps its amplitude. */
planted_status weigh_rows(NoiseFit *fit, double tolerance, bool *converged);

/* Weighs the rows before any component is sought, because one loud row would pass for a spike. The
 * weights move the mean and the columns' scales, so this iterates. NULL stands for white noise. */
planted_status weigh_whole_rows(NoiseFit *fit, const Whitener *whitener);

/* Fits an autoregression of its own to the whole rows, and finds the components that it leaves. */
planted_status try_autoregression(const NoiseFit *fit, LevelChoice columns, Autoregression *trial,
                                  Components *left);

/* How many of the leading components are strong enough to be imputed with. */
int strong_components(const Components *components);

/* Imputes the missing cells under this whitener's noise plus the first `count` components. */
planted_status impute_beside_components(NoiseFit *fit, const Whitener *whitener, int count);

bool imputation_is_done(const Samples *samples, int rounds);

#endif
