/* Metropolis-adjusted Langevin chains that move in step, each tuning its own step size. */
#ifndef PLANTED_OPTIM_LANGEVIN_H
#define PLANTED_OPTIM_LANGEVIN_H

#include "optim/lbfgs.h"
#include "random/rng.h"

typedef struct {
    int64_t count, dim;
    float *points;          /* count x dim; the caller sets them */
    double *preconditioner; /* each coordinate's relative proposal variance; the caller sets them */
    bool *accepted;         /* by the latest step */

    float *gradients, *proposals, *proposal_gradients;
    double *values, *proposal_values, *steps, *proposal_energies;
    Rng rng;
} Chains;

planted_status chains_create(Chains *chains, int64_t count, int64_t dim, RngKey key, Arena *arena,
                             planted_error *error);

/* The objective is the negative log density. Restart whenever it or the points have changed. */
planted_status chains_restart(Chains *chains, Objective objective, void *context);
planted_status chains_step(Chains *chains, Objective objective, void *context);

#endif
