/* The spike job's options that bear on the data and their noise, read once. */
#ifndef PLANTED_SPIKE_SETTINGS_H
#define PLANTED_SPIKE_SETTINGS_H

#include "spike/noise/model.h"

typedef struct {
    SpikeModel model;
    NoiseSettings noise_model;
    double noise; /* NaN unless it is given */
    bool center, steady;
    bool judged; /* the method gives a verdict */
} SpikeSettings;

#endif
