/* The noise's level and spectrum, as the user sees them. */
#ifndef PLANTED_SPIKE_REPORT_NOISE_LEVEL_H
#define PLANTED_SPIKE_REPORT_NOISE_LEVEL_H

#include "spike/solvers/problem.h"

/* `energy` is the sum of the estimates' squared amplitudes, in multiples of the unit. */
planted_status report_noise_level(const Problem *problem, double energy);

/* The leading eigenvalues, against the noise's edge. */
planted_status report_spectrum(const Problem *problem);

#endif
