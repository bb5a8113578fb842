/* Denoises a smooth signal by empirical Bayes: a Wiener filter on its cosine coefficients, whose
 * power spectrum is learned from the one noisy signal. */
#ifndef PLANTED_SPIKE_REPORT_SMOOTH_H
#define PLANTED_SPIKE_REPORT_SMOOTH_H

#include "base/job.h"
#include "base/shape.h"

typedef struct {
    const Shape *shape;
    const float *coefficients;
    const double *noise; /* each coefficient's variance */
    /* If above zero, the signal is what a prior leaves over: its energy lies between these, and
     * seldom far above the first. Otherwise any energy is as likely as any other. */
    double least_energy, most_energy;
} NoisySignal;

/* The posterior mean is each coefficient times its gain. It averages over a family of spectra, from
 * steep to flat, by their marginal likelihood. `variance` becomes the posterior variance, summed
 * over the coefficients. */
planted_status learn_smooth_gains(const Job *job, const NoisySignal *signal, float *gains,
                                  double *variance);

#endif
