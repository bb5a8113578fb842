/* The response's likelihood. The curve gives the mean itself, its logit or its logarithm. */
#ifndef PLANTED_REGRESSION_FAMILY_H
#define PLANTED_REGRESSION_FAMILY_H

#include "base/choice.h"
#include "base/numbers.h"

#define FAMILIES(X) \
    X(FAMILY_GAUSSIAN, "gaussian") X(FAMILY_BINOMIAL, "binomial") X(FAMILY_POISSON, "poisson")
/* Only an option holds FAMILY_AUTO; a fit settles it first. */
#define FAMILY_CHOICES(X) X(FAMILY_AUTO, "auto") FAMILIES(X)
typedef enum { FAMILIES(AS_CONSTANT) FAMILY_AUTO } Family;

static inline const char *family_name(Family family) {
    return choice_name(CHOICES(FAMILIES), (int)family);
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
