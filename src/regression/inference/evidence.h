/* Which strategy to trust, and whether the columns say anything of the response. */
#ifndef PLANTED_REGRESSION_INFERENCE_EVIDENCE_H
#define PLANTED_REGRESSION_INFERENCE_EVIDENCE_H

#include "regression/search/estimate.h"

/* The conventional level, at which the report says that there is a signal. */
#define SIGNAL_LEVEL 0.05

/* The most rounds of random starts: a budget, all of which a table without a signal spends.
 * `search_freedom` is calibrated with it, since a longer search finds more in noise. */
enum { RANDOM_ROUNDS = 8 };

/* A test on a long table looks at an even sample of this many rows, to save time. They are enough
 * to show a relation that explains a few percent of the variance. */
enum { TESTED_ROWS = 5000 };

typedef struct {
    double p_value;        /* against the response being independent of the columns */
    double held_out_r2;    /* NaN where the fit was too clear to need cross-validation */
    double held_out_error; /* the mean squared error behind it */
} Evidence;

/* `sample` holds the whole dataset. */
planted_status estimate_with_evidence(const Dataset *dataset, const Sample *sample,
                                      Estimate *estimate, Evidence *evidence);

/* The likelihood-ratio statistic -n log(1 - rho^2), for Spearman's correlation rho between the
 * response and the fit, at an even sample of `rows` rows. 0 if too few of them differ. */
planted_status rank_statistic(const Dataset *dataset, const Estimate *estimate, int64_t rows,
                              double *statistic);

#endif
