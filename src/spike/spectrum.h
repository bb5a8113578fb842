/* The observation's leading eigenvalues, and the noise level beside the spikes that they show. */
#ifndef PLANTED_SPIKE_SPECTRUM_H
#define PLANTED_SPIKE_SPECTRUM_H

#include "spike/observation.h"

/* Finds `top`, unless it is known: the components that are asked for, and all that stand out. */
planted_status observation_top(Observation *observation);

/* Eigenvalue number k of M, from 0; minus infinity if it was not found. */
static inline double top_value(const Observation *o, int k) {
    return k >= 0 && k < o->top.found ? excess_of(regime_of(o), o->top.values[k]) : -INFINITY;
}

/* Whether that eigenvalue is a spike's and not the noise's own. */
bool top_is_spike(const Observation *observation, int k);

/* The squared amplitude of a spike that would put it where it is. */
static inline double top_spike(const Observation *o, int k) {
    return spike_behind(regime_of(o), top_value(o, k));
}

/* Whether float32 can tell the noise from the rounding of the strongest spike. */
static inline bool noise_is_resolved(const Observation *o) {
    return noise_scale(regime_of(o)) > rounding_share * o->top.values[0];
}

/* A lower bound on v'Mv for a unit vector v. It needs no product, and is close if v lies near a
 * strong spike. */
double least_energy_along(const Observation *observation, const float *unit);

/* So many eigenvalues of `observation_matrix`, each to a small share of its distance from the next.
 */
planted_status observation_spectrum(Observation *observation, int *count, double *values);

/* Until a spike is found, its energy counts as noise. Given the Rayleigh quotient u'Mu of its
 * direction u, this corrects the noise, and returns u'Mu for the corrected M. */
double observation_refit_noise(Observation *observation, double rayleigh);

/* The same from `top`, allowing for the noise that lifts an eigenvalue. */
void observation_refit_noise_at_top(Observation *observation);

#endif
