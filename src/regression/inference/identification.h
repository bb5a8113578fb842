/* Terms whose coefficients the rows do not determine, although a fit gives them one. */
#ifndef PLANTED_REGRESSION_INFERENCE_IDENTIFICATION_H
#define PLANTED_REGRESSION_INFERENCE_IDENTIFICATION_H

#include "regression/search/estimate.h"

typedef enum {
    SUPPORTED,
    IN_ONE_GROUP, /* a level lies in one row or group, so its scatter is unknown */
    SEPARATED     /* a level has no events, or nothing else, so its best coefficient is infinite */
} Support;

/* Judges each level of a factor and each column of two values. A flaw in a factor's baseline counts
 * for all of its terms. */
planted_status find_support(const Job *job, const Design *design, const Response *response,
                            Support *supports);

/* A term of few values that splits the index into clumps, or NULL. A curve can bridge a gap of any
 * width, so the term's weight is then arbitrary. */
planted_status find_splitting_term(const Design *design, const Estimate *estimate,
                                   const Term **term);

#endif
