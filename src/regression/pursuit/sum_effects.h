/* What a sum says of each column. The errors take the choice of terms as given. */
#ifndef PLANTED_REGRESSION_PURSUIT_SUM_EFFECTS_H
#define PLANTED_REGRESSION_PURSUIT_SUM_EFFECTS_H

#include "regression/data/logarithms.h"
#include "regression/inference/effects.h"
#include "regression/pursuit/sum.h"

/* As `marginal_effects` and `linear_coefficients`. The inference's estimate is not used. */
planted_status sum_marginal_effects(const Inference *f, const Sum *sum,
                                    const Symmetrised *symmetrised, Effects out);
planted_status sum_linear_coefficients(const Inference *f, const Sum *sum, double *coefficients,
                                       double *errors);

#endif
