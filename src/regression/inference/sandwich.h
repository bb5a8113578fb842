/* The scatter of the rows' influences on a fit. */
#ifndef PLANTED_REGRESSION_INFERENCE_SANDWICH_H
#define PLANTED_REGRESSION_INFERENCE_SANDWICH_H

#include "regression/search/estimate.h"

/* The sum of u u' over the groups, where u is how far the whitened parameters would move if the
 * group were left out. `root` whitens the curve's coefficients and then the candidate's parameters,
 * at which the workspace must be. */
planted_status sandwich_meat(const Estimate *estimate, const double *root, double *meat,
                             double *effective_groups);

#endif
