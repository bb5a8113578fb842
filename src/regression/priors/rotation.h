/* A Gaussian prior is a ridge on the right axes. So the components are turned until the prior makes
 * them independent, and take its variances for their own. They stay white, and every fit goes on as
 * it would under a plain ridge. */
#ifndef PLANTED_REGRESSION_PRIORS_ROTATION_H
#define PLANTED_REGRESSION_PRIORS_ROTATION_H

#include "regression/priors/gaussians.h"

/* Turns any sample that has the components of one. */
typedef struct {
    const Sample *plain;
    const DirectionPrior *prior;
    double *loadings; /* rank x width: the direction that each standardised coefficient makes */
} Rotator;

typedef struct {
    Whitened x;
    double *turn; /* each new component as a row of the old ones */
} Rotation;

planted_status rotator_begin(const Sample *plain, const DirectionPrior *prior, Rotator *rotator);

/* For a Gaussian's first rows, without its floor. It has no axes, so it serves only to compare. */
planted_status rotate_roughly(const Rotator *rotator, const Gaussian *g, Rotation *to);

/* For the sum of the Gaussians' covariances, with these weights. */
planted_status rotate_fully(const Rotator *rotator, const double *weights, Rotation *to);

#endif
