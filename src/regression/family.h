/* The response's likelihood, as in a generalised linear model. The curve's `value` is the linear
 * predictor: the mean itself, its logit or its logarithm.
 *
 * To add a family, name it in FAMILIES. No switch here has a default, so the compiler then points
 * to each property that it lacks. They are inline because the loops over rows call them. */
#ifndef PLANTED_REGRESSION_FAMILY_H
#define PLANTED_REGRESSION_FAMILY_H

#include "base/choice.h"
#include "base/numbers.h"

#define FAMILIES(X)                \
    X(FAMILY_GAUSSIAN, "gaussian") \
    X(FAMILY_BINOMIAL, "binomial") X(FAMILY_POISSON, "poisson") X(FAMILY_GAMMA, "gamma")
typedef enum { FAMILIES(AS_CONSTANT) } Family;

/* What the option holds: a Family, or FAMILY_AUTO, which no family equals. */
typedef int FamilyChoice;
enum { FAMILY_AUTO = 31 };
#define FAMILY_CHOICES(X) X(FAMILY_AUTO, "auto") FAMILIES(X)

static inline const char *family_name(Family family) {
    return choice_name(CHOICES(FAMILIES), (int)family);
}

typedef struct {
    const char *support; /* the responses that it accepts, in words */
    double lowest;       /* of those responses */
    /* The deviance is a sum of squares, so the response can be standardised and a spline is fitted
     * in one step. */
    bool is_least_squares;
    /* A response of 0 or 1 is never an outlier, its classes may be separated, and an interval is
     * for its chance. */
    bool is_binary;
    /* Its variance follows from its mean, so the dispersion is at least 1, and a level of a factor
     * may have no events. */
    bool is_discrete;
    const char *effect; /* what a linear term's coefficient gives, or its exponential */
} FamilyTraits;

static inline FamilyTraits family_traits(Family family) {
    switch (family) {
    case FAMILY_GAUSSIAN:
        return (FamilyTraits){"numbers", -INFINITY, .is_least_squares = true,
                              .effect = "difference"};
    case FAMILY_BINOMIAL:
        return (FamilyTraits){"0 or 1, or with weights a share between them", 0, .is_binary = true,
                              .is_discrete = true, .effect = "odds ratio"};
    case FAMILY_POISSON:
        return (FamilyTraits){"counts", 0, .is_discrete = true, .effect = "rate ratio"};
    case FAMILY_GAMMA: return (FamilyTraits){"positive numbers", 0, .effect = "mean ratio"};
    }
    __builtin_unreachable();
}

/* With weights, a discrete response may be a mean over that many trials or that much exposure. */
static inline bool family_accepts(Family family, double y, bool is_weighted) {
    switch (family) {
    case FAMILY_GAUSSIAN: return true;
    case FAMILY_BINOMIAL: return is_weighted ? y >= 0 && y <= 1 : y == 0 || y == 1;
    case FAMILY_POISSON: return y >= 0 && (is_weighted || y == floor(y));
    case FAMILY_GAMMA: return y > 0;
    }
    __builtin_unreachable();
}

/* Within 30 of zero a logit gives a chance 1e-13 or more from 0 and from 1, so the deviance stays
 * finite. The square of exp(300) still fits a double. */
enum { LOGIT_MAX = 30, LOG_MEAN_MIN = -30, LOG_MEAN_MAX = 300 };

static inline double family_mean(Family family, double value) {
    switch (family) {
    case FAMILY_GAUSSIAN: return value;
    case FAMILY_BINOMIAL: return 1 / (1 + exp(-clamp(value, -LOGIT_MAX, LOGIT_MAX)));
    case FAMILY_POISSON: return exp(clamp(value, LOG_MEAN_MIN, LOG_MEAN_MAX));
    case FAMILY_GAMMA: return exp(clamp(value, -LOG_MEAN_MAX, LOG_MEAN_MAX));
    }
    __builtin_unreachable();
}

/* The value of a flat curve through responses with this mean. One more row, with a response of a
 * half, keeps a logit or logarithm finite when all the responses are 0. */
static inline double family_flat_value(Family family, double mean, int64_t rows) {
    const double padded = (mean * (double)rows + 0.5) / (double)(rows + 1);
    switch (family) {
    case FAMILY_GAUSSIAN: return mean;
    case FAMILY_BINOMIAL: return log(padded / (1 - padded));
    case FAMILY_POISSON: return log(padded);
    case FAMILY_GAMMA: return log(mean);
    }
    __builtin_unreachable();
}

/* The mean's derivative in the value. */
static inline double family_mean_slope(Family family, double mean) {
    switch (family) {
    case FAMILY_GAUSSIAN: return 1;
    case FAMILY_BINOMIAL: return mean * (1 - mean);
    case FAMILY_POISSON:
    case FAMILY_GAMMA: return mean;
    }
    __builtin_unreachable();
}

/* The log-likelihood's derivative in the value: (y - mean) x slope / variance. Under a canonical
 * link the slope is the variance. */
static inline double family_score(Family family, double y, double mean) {
    switch (family) {
    case FAMILY_GAUSSIAN:
    case FAMILY_BINOMIAL:
    case FAMILY_POISSON: return y - mean;
    case FAMILY_GAMMA: return y / mean - 1;
    }
    __builtin_unreachable();
}

/* A row's weight in Fisher scoring: slope^2 / variance. */
static inline double family_weight(Family family, double mean) {
    switch (family) {
    case FAMILY_GAUSSIAN:
    case FAMILY_BINOMIAL:
    case FAMILY_POISSON: return family_mean_slope(family, mean);
    case FAMILY_GAMMA: return 1;
    }
    __builtin_unreachable();
}

/* The response's standard deviation, at a dispersion of 1. */
static inline double family_spread(Family family, double mean) {
    return family_mean_slope(family, mean) / sqrt(family_weight(family, mean));
}

static inline double family_deviance(Family family, double y, double mean) {
    switch (family) {
    case FAMILY_GAUSSIAN: return square(y - mean);
    case FAMILY_BINOMIAL:
        return y == 0 || y == 1 ? -2 * log(y > 0 ? mean : 1 - mean)
                                : 2 * (y * log(y / mean) + (1 - y) * log((1 - y) / (1 - mean)));
    case FAMILY_POISSON: return 2 * ((y > 0 ? y * log(y / mean) : 0) - y + mean);
    case FAMILY_GAMMA: return 2 * (y / mean - 1 - log(y / mean));
    }
    __builtin_unreachable();
}

#endif
