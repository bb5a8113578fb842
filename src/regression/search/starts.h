/* Directions to start a search from. Each is written as a row of `rank` numbers. */
#ifndef PLANTED_REGRESSION_SEARCH_STARTS_H
#define PLANTED_REGRESSION_SEARCH_STARTS_H

#include "regression/data/sample.h"

enum {
    HESSIAN_STARTS = 2,
    COLUMN_STARTS = 3,
    RANDOM_STARTS = 3,
    /* Least squares, inverse regression, a third moment, three sets of weights, and the columns. */
    STARTS_MAX = 3 + 3 * HESSIAN_STARTS + COLUMN_STARTS
};

/* Writes STARTS_MAX starts, of which the first is that of least squares. Some may be zero. */
planted_status moment_starts(const Sample *sample, double *starts);

/* Principal Hessian directions, which find an even link: the top and bottom eigenvectors of the sum
 * of weight z z'. Rows with a very long z are weighted down. */
planted_status hessian_starts(const Sample *sample, const double *weights, double *starts);

/* The single columns through which a spline fits best. */
planted_status column_starts(const Sample *sample, double *starts);

/* The best of many random directions, after gradient ascent on the response's squared Hermite
 * coefficients along each. This finds links that oscillate too much to show in a low moment. */
planted_status random_starts(const Sample *sample, int round, double *starts);

#endif
