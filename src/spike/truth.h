/* Estimates scored against the true spikes. */
#ifndef PLANTED_SPIKE_TRUTH_H
#define PLANTED_SPIKE_TRUTH_H

#include "base/job.h"
#include "spike/choices.h"

/* Unit vectors, one in each row. */
typedef struct {
    int count;
    int64_t length;
    double *rows;
} Directions;

planted_status read_directions(const Job *job, const planted_matrix *matrix,
                               Directions *directions);

/* The job's input "truth": one spike as a row or a column, or a row for each. Without one, the
 * count is 0. */
planted_status read_truth(const Job *job, int64_t length, Directions *truth);

/* A recovery's components, or its best guess if it has none. */
planted_status estimates_in(const Job *job, const planted_result *result, Directions *estimates);

typedef struct {
    double cosines[COMPONENTS_MAX]; /* of each estimate; NaN if no spike is left for it */
    double matches[COMPONENTS_MAX]; /* its spike, counted from 1, or 0 */
    double mean_cosine, span_cosine;
} Score;

/* Pairs each estimate with a spike of its own, so that the sum of the cosines is largest. */
planted_status score_estimates(const Job *job, const Directions *estimates, const Directions *truth,
                               Score *score);

#endif
