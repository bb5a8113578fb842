/* Priors learnt from examples. Both kinds model directions: each example is scaled to unit norm. */
#ifndef PLANTED_PRIOR_FIT_FIT_H
#define PLANTED_PRIOR_FIT_FIT_H

#include "prior/fit/examples.h"
#include "prior/prior.h"

planted_status fit_mixture(const Job *job, const Examples *examples, planted_prior *prior);
planted_status fit_vae(const Job *job, const Examples *examples, planted_prior *prior);

/* A smaller cluster has too few rows to give a covariance. */
enum { MEMBERS_MIN = 4 };

/* k-means. Gives each row's cluster, from 0 to `*clusters` - 1; a cluster with fewer than
 * MEMBERS_MIN rows is dissolved, which lowers `*clusters`. */
planted_status cluster_rows(const Job *job, Rows rows, int64_t *clusters, int32_t *labels);

#endif
