/* Tests of the model's form. bench/table_calibration.py measures how often each rejects a true one.
 */
#ifndef PLANTED_REGRESSION_INFERENCE_STRUCTURE_H
#define PLANTED_REGRESSION_INFERENCE_STRUCTURE_H

#include "regression/inference/evidence.h"

/* Against a straight link, by the deviance that the curve saves. */
planted_status test_linearity(const Estimate *estimate, const Evidence *evidence, double *p_value);

/* Against one index being enough: whether an index fitted to half of the residuals predicts the
 * other half. */
planted_status test_second_index(const Estimate *estimate, const double *residuals,
                                 double *p_value);

#endif
