/* Tells spikes from noise that is correlated or uneven, which also makes components stand out. */
#ifndef PLANTED_SPIKE_NOISE_SPIKES_H
#define PLANTED_SPIKE_NOISE_SPIKES_H

#include "spike/noise/steps.h"

/* While all the fit's components stand out, and are like spikes, it finds more. `is_levelled` says
 * that loud rows and columns have been scaled down, and so cannot pass for spikes. */
planted_status find_further_spikes(NoiseFit *fit, bool is_levelled);

/* Sets the fit's `has_long_tail`, if several spikes are asked for. */
planted_status look_for_long_tail(NoiseFit *fit);

/* Whether the white fit leaves a correlation that spikes do not explain. */
planted_status test_correlation(NoiseFit *fit, bool *correlated);

/* With the white model named, clears the diagnostics of a correlation that is only a few faint
 * spikes. */
planted_status discount_smooth_spikes(NoiseFit *fit);

/* The fit's components, together with any sparse spikes among the loudest columns. */
planted_status with_sparse_spikes(NoiseFit *fit, Components *components);

#endif
