/* What a sum says of each column, with errors from the sandwich over all of its parameters. They
 * take the choice of terms as given. */
#ifndef PLANTED_REGRESSION_PURSUIT_SUM_ERRORS_H
#define PLANTED_REGRESSION_PURSUIT_SUM_ERRORS_H

#include "regression/data/logarithms.h"
#include "regression/inference/effects.h"
#include "regression/pursuit/sum.h"

/* As `find_covariances` gives the robust one, but in the sum's own layout. */
planted_status sum_covariance(const Sum *sum, Covariance *covariance);

/* As `marginal_effects` and `linear_coefficients`. The inference's estimate is not used. */
planted_status sum_marginal_effects(const Inference *f, const Sum *sum,
                                    const Symmetrised *symmetrised, Effects out);
planted_status sum_linear_coefficients(const Inference *f, const Sum *sum, double *coefficients,
                                       double *errors);

#endif
