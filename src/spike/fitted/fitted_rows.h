/* A recovery beside the rows that it was fitted to. */
#ifndef PLANTED_SPIKE_FITTED_FITTED_ROWS_H
#define PLANTED_SPIKE_FITTED_FITTED_ROWS_H

#include "spike/data/visit.h"
#include "spike/fitted/recovery.h"
#include "spike/observation.h"

typedef struct {
    Observation *observation;
    planted_recovery *recovery;
    double errors[COMPONENTS_MAX]; /* each whitened loading's expected squared error */
    float *offset; /* the data's mean less the recovery's, over the noise; NULL if they are one */
} FittedRows;

/* Otherwise the recovery keeps to its components, and to normal strengths. */
static inline bool learns_priors(const Observation *o) {
    return o->settings->tested && !o->settings->steady &&
           spike_options(o->job->options)->structure != STRUCTURE_NONE;
}

/* The tile's row number i as a `RowModel` takes it. Whatever was left out of the fit is missing. */
float *fitted_row(const FittedRows *fitted, const Tile *tile, int64_t i);

/* The variance of that row's noise. */
double fitted_level(const FittedRows *fitted, const Tile *tile, int64_t i);

/* A pass that learns from the rows, and may skip some of very many. */
planted_status learning_pass(const FittedRows *fitted, Visitor visitor, double *sums);

#endif
