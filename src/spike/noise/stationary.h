/* Noise that is correlated between neighbours, in the same way all along a sample. */
#ifndef PLANTED_SPIKE_NOISE_STATIONARY_H
#define PLANTED_SPIKE_NOISE_STATIONARY_H

#include "spike/noise/steps.h"

/* Whether the white fit leaves a correlation that spikes do not explain. */
planted_status test_correlation(NoiseFit *fit, bool *correlated);

/* Alternates between the autoregression, the spikes, the rows' weights and the missing cells. */
planted_status fit_stationary(NoiseFit *fit);

#endif
