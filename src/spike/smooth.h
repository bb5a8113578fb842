/* Smooth signals: Gaussian priors on cosine coefficients, learned from one noisy signal. */
#ifndef PLANTED_SPIKE_SMOOTH_H
#define PLANTED_SPIKE_SMOOTH_H

#include "base/job.h"
#include "base/shape.h"

typedef struct {
    double radius; /* in half waves along the longest axis */
    int64_t place;
} Frequency;

/* Every coefficient, from the smoothest on. NULL if memory runs out. */
Frequency *sort_frequencies(Arena *arena, const Shape *shape);

/* Writes the first `count` cosine waves, one in each row. */
planted_status smoothest_directions(const Job *job, const Shape *shape, int64_t count, float *rows);

typedef struct {
    const Shape *shape;
    const float *coefficients;
    const double *noise; /* each coefficient's variance */
    /* If above zero, the signal is what a prior leaves over: its energy lies between these,
     * and seldom far above the first. Otherwise any energy is as likely as any other. */
    double least_energy, most_energy;
} NoisySignal;

/* The posterior mean is each coefficient times its gain. It averages over a family of spectra, from
 * steep to flat, by their evidence. `variance` becomes the posterior's, over all coefficients. */
planted_status learn_smooth_gains(const Job *job, const NoisySignal *signal, float *gains,
                                  double *variance);

#endif
