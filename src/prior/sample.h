/* Random signals from a prior of any kind. */
#ifndef PLANTED_PRIOR_SAMPLE_H
#define PLANTED_PRIOR_SAMPLE_H

#include "base/job.h"
#include "prior/prior.h"
#include "random/rng.h"

planted_status prior_draw(const Job *job, const planted_prior *prior, RngKey key, int64_t count,
                          float *signals);

#endif
