/* State evolution: the error of the posterior mean under a wide ReLU network with Gaussian weights
 * (Aubin, Loureiro, Maillard, Krzakala and Zdeborova). docs/theory-spike.md has the recursion. */
#ifndef PLANTED_SPIKE_THEORY_STATE_EVOLUTION_H
#define PLANTED_SPIKE_THEORY_STATE_EVOLUTION_H

#include "spike/theory/spiked_matrix.h"

#include <stdint.h>

enum { RELU_LAYERS_MAX = 32 };

/* The latent's width comes first. With no layers, the spike itself is Gaussian. */
typedef struct {
    int layers;
    int64_t widths[RELU_LAYERS_MAX + 1];
} Architecture;

/* The squared sine of the angle between the spike and its posterior mean, as message passing finds
 * it from an uninformed start. It keeps its relative accuracy however small it is. */
double posterior_squared_sine(const Architecture *network, Regime regime, double spike);

/* The distance between two unit vectors at an acute angle. */
double distance_at_squared_sine(double squared_sine);

#endif
