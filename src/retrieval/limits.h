/* Phase retrieval, y = |x . theta*| on Gaussian inputs, with `ratio` samples for each dimension:
 * the squared cosines that its estimates reach in high dimension. */
#ifndef PLANTED_RETRIEVAL_LIMITS_H
#define PLANTED_RETRIEVAL_LIMITS_H

#include <math.h>

/* 1 / (2 L_2), below which no method finds anything (Mondelli and Montanari). */
#define RETRIEVAL_THRESHOLD 0.5

/* Their weight on a sample in the spectral estimate. Below the threshold it would have a pole, so
 * there it is that of a ratio just above. */
static inline double spectral_weight(double label, double ratio) {
    const double least_excess = 1.02;
    return (label * label - 1) /
           (label * label + sqrt(fmax(least_excess, ratio / RETRIEVAL_THRESHOLD)) - 1);
}

/* By Lu and Li's formula. */
double spectral_limit(double ratio);

/* By state evolution. */
double gamp_limit(double ratio);

#endif
