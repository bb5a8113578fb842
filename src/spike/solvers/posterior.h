/* Repeated denoising under the prior. The later rounds are averaged into a solution. */
#ifndef PLANTED_SPIKE_SOLVERS_POSTERIOR_H
#define PLANTED_SPIKE_SOLVERS_POSTERIOR_H

#include "prior/denoiser.h"
#include "spike/solvers/solution.h"

typedef struct {
    const Problem *problem;
    Solution *solution;
    int64_t rounds_left;
    int64_t averaged; /* so many of the last rounds are averaged */
    int64_t drawn;    /* so many of the last rounds also give posterior draws */
    Denoiser denoiser;
    Posterior latest; /* its mean is scaled to unit norm */
    double size;      /* that mean's norm before the scaling */
    Rng rng;
} PosteriorAverage;

/* Whether the top eigenvalue clears the noise so narrowly that it may be the noise's own, as it is
 * one time in a hundred. Rounds that start from its vector, and trust it, never leave it. */
bool top_is_doubtful(const Observation *observation);

int64_t posterior_bank_size(const planted_prior *prior);

/* Call `posterior_step` once in each of the rounds, with f = signal + white noise. */
planted_status posterior_begin(const Problem *problem, int64_t rounds, Solution *solution,
                               PosteriorAverage *average);
planted_status posterior_step(PosteriorAverage *average, const float *f, double noise_variance);
/* At a fixed point nothing is left to average. If that has not begun, only the rounds that give
 * draws remain, or else one. */
void posterior_hasten(PosteriorAverage *average);
void posterior_finish(const PosteriorAverage *average);

#endif
