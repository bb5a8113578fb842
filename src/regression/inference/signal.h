/* Tests for a signal on the rows that were fitted. bench/table_calibration.py measures their rates
 * of false findings. */
#ifndef PLANTED_REGRESSION_INFERENCE_SIGNAL_H
#define PLANTED_REGRESSION_INFERENCE_SIGNAL_H

#include "regression/search/estimate.h"

/* The conventional level, at which the report says that there is a signal. */
#define SIGNAL_LEVEL 0.05

/* A test on a long table looks at an even sample of this many rows, to save time. They are enough
 * to show a relation that explains a few percent of the variance. */
enum { TESTED_ROWS = 5000 };

/* The likelihood-ratio statistic -n log(1 - rho^2), for Spearman's correlation rho between what the
 * baseline leaves and the curve, at an even sample of `rows` rows. 0 if too few of them differ. */
planted_status rank_statistic(const Baseline *baseline, const Estimate *estimate, int64_t rows,
                              double *statistic);

/* A conservative p-value from that statistic, which allows for the search. */
planted_status test_in_sample(const Baseline *baseline, const Estimate *estimate, double *p_value);

/* A test of a linear trend, which finds a weak monotone link sooner than cross-validation does. */
planted_status test_linear_trend(const Baseline *baseline, double *p_value);

#endif
