/* Scores a mixture on held-out rows, at its own rank and at lower ones. */
#ifndef PLANTED_PRIOR_FIT_VALIDATION_H
#define PLANTED_PRIOR_FIT_VALIDATION_H

#include "base/job.h"
#include "prior/mixture.h"

/* How a number of clusters and a rank did on held-out rows. */
typedef struct {
    int64_t clusters, rank, rows;
    double optimism; /* how much more of their energy held-out rows have outside the factors */
    double misfit, score;
    /* The held-out rows' variance along each factor of their clusters, and the fit's own. */
    double held_out_variance[RANK_MAX], fitted_variance[RANK_MAX];
} Validation;

/* The ranks tried fall by a third each time, which takes 12 steps from RANK_MAX. */
enum { RANKS_TRIED_MAX = 16 };

/* Averages one fold into `ranks`, which starts as RANKS_TRIED_MAX zeros. */
planted_status validate_ranks(const Job *job, const Mixture *mixture, Rows held_out,
                              Validation *ranks);
Validation best_rank(const Validation *ranks);

/* A cluster's variance in each direction outside the factors, at the rank that was scored. */
double remainder_for(const Mixture *mixture, int64_t cluster, const Validation *validation);

#endif
