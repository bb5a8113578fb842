/* A prior on the direction, as Gaussians to choose among. A direction has neither a scale nor a
 * sign, so each has a mean of zero, and a cluster's own mean is one of its axes. */
#ifndef PLANTED_REGRESSION_PRIORS_GAUSSIANS_H
#define PLANTED_REGRESSION_PRIORS_GAUSSIANS_H

#include "prior/prior.h"
#include "regression/data/standardise.h"

/* The covariance of the standardised coefficients is root' root, plus `floor` times the squares of
 * the columns' scales. Its trace is about 1 in the columns' own units. */
typedef struct {
    const double *root; /* the rows that matter most come first */
    int64_t rows;
    double floor;
    double weight;
    bool has_mean; /* as its first row */
} Gaussian;

typedef struct {
    Gaussian *gaussians;
    int64_t count;
    int64_t broad; /* the one that suits any direction best, where the search begins */
    int64_t width;
    const double *scales;
} DirectionPrior;

/* Gaussians are compared on at most this many of their rows, to save time. */
enum { COMPARED_ROWS = 128 };

/* The prior's clusters, or those of a mixture that is fitted to a decoder's draws. */
planted_status gaussians_of_prior(const Design *design, const Standardised *data,
                                  const planted_prior *prior, DirectionPrior *out);

/* Matern spectra of several widths, over the cosines of this shape. */
planted_status smooth_gaussians(const Design *design, const Standardised *data, const Shape *shape,
                                DirectionPrior *out);

#endif
