/* Wiener gains from coefficients' mean squares, by empirical Bayes. At each frequency, the law of
 * the variances over the patches is fitted by maximum likelihood on a grid. */
#ifndef PLANTED_SPIKE_FITTED_GAINS_H
#define PLANTED_SPIKE_FITTED_GAINS_H

#include "base/job.h"
#include "spike/fitted/patches.h"

/* `powers` are mean squares over so many rows, in units of the noise, and NaN where a coefficient
 * has no cells. `evidence` becomes the largest log-likelihood ratio of any frequency's law against
 * noise alone. */
planted_status learn_gains(const Job *job, const PatchLayout *layout, const double *powers,
                           double freedom, float *gains, double *evidence);

#endif
