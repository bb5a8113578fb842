/* Priors learnt from examples. Both kinds model directions: each example is scaled to unit norm. */
#ifndef PLANTED_PRIOR_FIT_FIT_H
#define PLANTED_PRIOR_FIT_FIT_H

#include "base/job.h"
#include "prior/prior.h"

/* Unit rows in a random order. The last `held_out` of them judge a fit. */
typedef struct {
    const float *rows;
    int64_t count, held_out, length;
} Examples;

static inline Rows training_rows(const Examples *e) {
    return (Rows){e->rows, e->count - e->held_out, e->length, e->length};
}

static inline Rows held_out_rows(const Examples *e) {
    return (Rows){e->rows + (e->count - e->held_out) * e->length, e->held_out, e->length,
                  e->length};
}

planted_status fit_mixture(const Job *job, const Examples *examples, planted_prior *prior);
planted_status fit_vae(const Job *job, const Examples *examples, planted_prior *prior);

/* k-means. Gives each row's cluster, from 0 to `*clusters` - 1; a cluster with too few rows to have
 * a shape is dissolved, which lowers `*clusters`. */
planted_status cluster_rows(const Job *job, Rows rows, int64_t *clusters, int32_t *labels);

#endif
