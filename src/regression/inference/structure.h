/* Tests of the model's form. bench/table_calibration.py measures how often each rejects a true one.
 */
#ifndef PLANTED_REGRESSION_INFERENCE_STRUCTURE_H
#define PLANTED_REGRESSION_INFERENCE_STRUCTURE_H

#include "regression/search/estimate.h"

/* Against a straight link, by the deviance that the curve saves. If the signal is weak, a search
 * may have turned the direction to suit the curve, so its degrees of freedom count too. */
planted_status test_linearity(const Estimate *line, const Estimate *curve, bool is_weak,
                              double *p_value);

/* Whether the spline fits clearly better than the named link that took its place. */
bool spline_beats_link(const Smooth *spline, const Estimate *named);

/* Against one index being enough: whether an index fitted to half of the Pearson residuals predicts
 * the other half. */
planted_status test_second_index(const Estimate *estimate, const double *pearson, double *p_value);

/* The same for the Pearson residuals of any fit. */
planted_status test_further_index(const Sample *sample, const double *residuals, double *p_value);

#endif
