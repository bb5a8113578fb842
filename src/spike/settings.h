/* What the spike job's options mean for the data and their noise, and which of them go together. */
#ifndef PLANTED_SPIKE_SETTINGS_H
#define PLANTED_SPIKE_SETTINGS_H

#include "spike/noise/model.h"
#include "spike/schemas.h"

typedef struct {
    SpikeModel model;
    NoiseSettings noise_model;
    double noise;   /* NaN unless it is given */
    int components; /* that are asked for; 0 to keep those that are significant */
    bool center, steady;
    bool checks_noise; /* the caller has not vouched for the noise by naming its model or level */
    bool tested;       /* the recovery is tested, and gets a verdict */
} SpikeSettings;

SpikeSettings spike_settings(const SpikeOptions *options);

/* Whether the options suit each other, the prior and signals of this length. */
planted_status spike_check(const SpikeOptions *options, const planted_prior *prior, int64_t length,
                           planted_error *error);

#endif
