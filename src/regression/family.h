/* The response's likelihood. The curve gives the mean itself, its logit or its logarithm. */
#ifndef PLANTED_REGRESSION_FAMILY_H
#define PLANTED_REGRESSION_FAMILY_H

#include "base/numbers.h"

#define FAMILY_NAMES "gaussian|binomial|poisson"
typedef enum { FAMILY_GAUSSIAN, FAMILY_BINOMIAL, FAMILY_POISSON } Family;

static inline const char *family_name(Family family) {
    return family == FAMILY_GAUSSIAN   ? "gaussian"
           : family == FAMILY_BINOMIAL ? "binomial"
                                       : "poisson";
}

static inline double family_mean(Family family, double value) {
    if (family == FAMILY_GAUSSIAN) return value;
    return family == FAMILY_BINOMIAL ? 1 / (1 + exp(-clamp(value, -30, 30)))
                                     : exp(clamp(value, -30, 300));
}

static inline double family_value(Family family, double mean) {
    return family == FAMILY_GAUSSIAN ? mean
                                     : log(family == FAMILY_BINOMIAL ? mean / (1 - mean) : mean);
}

/* Also the mean's derivative in the curve's value, because each link is the canonical one. */
static inline double family_variance(Family family, double mean) {
    return family == FAMILY_GAUSSIAN ? 1 : family == FAMILY_BINOMIAL ? mean * (1 - mean) : mean;
}

static inline double family_deviance(Family family, double y, double mean) {
    if (family == FAMILY_GAUSSIAN) return square(y - mean);
    if (family == FAMILY_BINOMIAL) return -2 * log(y > 0 ? mean : 1 - mean);
    return 2 * ((y > 0 ? y * log(y / mean) : 0) - y + mean);
}

#endif
