/* Fits a mixture of given sizes: k-means, and then each cluster's principal components. */
#ifndef PLANTED_PRIOR_FIT_CLUSTERS_H
#define PLANTED_PRIOR_FIT_CLUSTERS_H

#include "base/job.h"
#include "prior/mixture.h"

/* Takes the sizes from `mixture`, whose clusters may become fewer. Each remainder is left as the
 * cluster's whole variance about its mean, so that any lower rank can be tried afterwards. */
planted_status fit_clusters(const Job *job, Rows rows, Mixture *mixture);

#endif
