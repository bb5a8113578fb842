/* The posterior of a signal from the prior, of unknown amplitude, seen as f = signal + N(0, s^2 I).
 * A denoiser carries its estimate of the amplitude, and any chains, from one call to the next. */
#ifndef PLANTED_PRIOR_DENOISER_H
#define PLANTED_PRIOR_DENOISER_H

#include "prior/bank.h"

enum { POSTERIOR_DRAWS = 16 };

typedef struct {
    float *mean;       /* eta */
    float *described;  /* the part of the mean that the prior itself accounts for */
    float *variances;  /* of each coordinate */
    double divergence; /* of the mean with respect to f */
    double remainder; /* the energy that the signal is expected to have outside the prior's range */
} Posterior;

typedef struct {
    planted_status (*denoise)(void *state, const float *f, double noise_variance,
                              Posterior *posterior);
    /* Writes POSTERIOR_DRAWS rows: the signal less its remainder, drawn from the latest posterior.
     */
    void (*draw)(void *state, Rng *rng, float *draws);
    void *state;
} Denoiser;

/* `misfit` is the share of a typical signal's energy that lies outside the network's range. With
 * `doubts_start`, the first f may be noise that was picked for its size, so no more of it than the
 * misfit is taken for signal. */
planted_status network_denoiser(const Job *job, const Bank *bank, double misfit, bool doubts_start,
                                Denoiser *denoiser);
planted_status mixture_denoiser(const Job *job, const Bank *bank, Denoiser *denoiser);

/* The energy in `count` coordinates that noise cannot explain. Noise gives a chi-squared energy, of
 * mean `count` and variance 2 `count`, and this subtracts the mean and two standard deviations. It
 * lets a prior give way to data that clearly contradict it. */
static inline double energy_beyond_noise(double energy, double count, double noise_variance) {
    return energy - (count + 2 * sqrt(2 * count)) * noise_variance;
}

/* Turns log weights into probabilities. */
static inline void softmax(double *values, int64_t count) {
    double largest = values[largest_at(values, count)], total = 0;
    for (int64_t i = 0; i < count; i++)
        total += values[i] = exp(values[i] - largest);
    rescale(values, 1 / total, count);
}

#endif
