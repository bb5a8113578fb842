/* Weighted second moments of a sample, which the starts and the classical estimators share. */
#ifndef PLANTED_REGRESSION_SEARCH_MOMENTS_H
#define PLANTED_REGRESSION_SEARCH_MOMENTS_H

#include "regression/data/sample.h"

static inline void subtract_mean(double *values, int64_t count) {
    const double mean = mean_of(values, count);
    for (int64_t i = 0; i < count; i++)
        values[i] -= mean;
}

/* out = the sum of weight z z', with each z shortened until |z|^2 is at most `cap` */
planted_status second_moment(const Sample *sample, const double *weights, double cap, double *out);

/* Writes the top and the bottom eigenvector of a rank x rank matrix, which is overwritten, and
 * their two eigenvalues. */
planted_status extreme_eigenvectors(const Sample *sample, double *matrix, double *vectors,
                                    double *extremes);

#endif
