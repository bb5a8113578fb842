/* The model without an index: an intercept, the linear terms and the offset. What it leaves is what
 * a direction must explain. */
#ifndef PLANTED_REGRESSION_SEARCH_BASELINE_H
#define PLANTED_REGRESSION_SEARCH_BASELINE_H

#include "regression/solver/newton.h"

typedef struct {
    Sample sample;
    Candidate candidate; /* a flat line, with a direction of zero */
    const double *scores;
    /* The same rows as a problem of least squares, with the working response and the weights of
     * Fisher scoring, and nothing outside the index. */
    Sample working;
    double information; /* of the mean row, which the working weights are divided by */
} Baseline;

planted_status fit_baseline(const Sample *sample, Baseline *baseline);

/* Makes a sample such a problem, given its rows under any fit. A flat fit gives all rows the same
 * mean. */
planted_status make_working(const RowFit *fits, bool is_flat, Sample *sample, double *information);

static inline bool is_adjusted(const Sample *sample) {
    return sample->linear.rank > 0 || sample->response.offsets;
}

#endif
