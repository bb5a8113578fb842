/* Weighs a prior's Gaussians by their evidence on a sample's own rows, and so afresh in each fold.
 */
#ifndef PLANTED_REGRESSION_PRIORS_CHOICE_H
#define PLANTED_REGRESSION_PRIORS_CHOICE_H

#include "link/link.h"
#include "regression/priors/gaussians.h"

/* Turns the sample's components to the prior, and sets their guess. `link` may be NULL. So may
 * `log_odds`, which gets the logarithm of the prior's evidence over that of a plain ridge. */
planted_status adopt_prior(const DirectionPrior *prior, const Link *link, Sample *sample,
                           double *log_odds);

#endif
