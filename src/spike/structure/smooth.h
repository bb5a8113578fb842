/* Denoises a smooth signal by empirical Bayes: a Wiener filter on its cosine coefficients, whose
 * power spectrum is learned from the one noisy signal. */
#ifndef PLANTED_SPIKE_STRUCTURE_SMOOTH_H
#define PLANTED_SPIKE_STRUCTURE_SMOOTH_H

#include "base/job.h"
#include "special/frequencies.h"

/* A family of spectra, from steep to flat, tabulated for one noise. Threads may share it. */
typedef struct SmoothPrior SmoothPrior;

typedef struct {
    const Shape *shape;
    const Frequency *frequencies;
    const float *precisions; /* of each coefficient's noise; NULL for all ones */
    double most_score;       /* a bound on the signal's squared norm, in units of the noise */
    /* If above zero, the signal is what a prior leaves over: its energy lies between these, and
     * seldom far above the first. Otherwise any energy is as likely as any other. */
    double least_energy, most_energy;
} SmoothSetting;

planted_status smooth_prior_create(const Job *job, const SmoothSetting *setting,
                                   const SmoothPrior **prior);

/* The floats that `smooth_gains` needs for its work. */
int64_t smooth_work_size(const SmoothPrior *prior);

/* `scores` are the coefficients in units of their noise. The posterior mean is each times its gain,
 * which averages over the spectra by their marginal likelihood. `variances` are the posterior's, in
 * the same units. */
void smooth_gains(const SmoothPrior *prior, const float *scores, float *gains, float *variances,
                  float *work);

typedef struct {
    const Shape *shape;
    const float *coefficients;
    const double *noise;              /* each coefficient's variance */
    double least_energy, most_energy; /* as in SmoothSetting */
} NoisySignal;

/* Both steps, for one signal. `variance` is summed over the coefficients, in their own units. */
planted_status learn_smooth_gains(const Job *job, const NoisySignal *signal, float *gains,
                                  double *variance);

#endif
