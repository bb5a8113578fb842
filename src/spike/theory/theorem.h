/* The quantities of Cocola, Hand and Voroninski's Theorem 2. */
#ifndef PLANTED_SPIKE_THEORY_THEOREM_H
#define PLANTED_SPIKE_THEORY_THEOREM_H

#include "spike/theory/state_evolution.h"

/* k log(n_1^d n_2^(d-1) ... n): the latents times the logarithm of the count of linear pieces. */
double network_complexity(const Architecture *network);

/* The noise level omega, over the spike's squared norm. The regime's noise is that beside a spike
 * of norm 1. */
double relative_omega(const Architecture *network, Regime regime);

/* As shares of |x*|, with the universal constants taken as 1. */
typedef struct {
    double around_truth, around_saddle;
} Radii;

Radii theorem_radii(int depth, double epsilon, double relative_noise);

/* The largest relative omega that the theorem allows, with its constant taken as 1. */
double relative_omega_max(int depth);

#endif
