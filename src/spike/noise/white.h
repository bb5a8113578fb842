/* Noise that is independent between cells, with a level for each row and column. */
#ifndef PLANTED_SPIKE_NOISE_WHITE_H
#define PLANTED_SPIKE_NOISE_WHITE_H

#include "spike/noise/steps.h"

/* Fits it, beside any spikes. Every other model starts from this fit. */
planted_status fit_white(NoiseFit *fit);

/* Sets `plain`, and takes over the fit, if the rows are even and Gaussian once their spikes are
 * out. */
planted_status plain_beside_spikes(NoiseFit *fit, bool *plain);

/* Makes the white fit the model. */
planted_status keep_white(NoiseFit *fit);

#endif
