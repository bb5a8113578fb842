/* Noise that is correlated between neighbours, in the same way all along a sample. */
#ifndef PLANTED_SPIKE_NOISE_STATIONARY_H
#define PLANTED_SPIKE_NOISE_STATIONARY_H

#include "spike/noise/steps.h"

/* Alternates between the autoregression, the spikes, the rows' weights and the missing cells. */
planted_status fit_stationary(NoiseFit *fit);

#endif
