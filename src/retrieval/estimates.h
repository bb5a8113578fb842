/* Two estimates of theta* in phase retrieval, on one draw of the data. */
#ifndef PLANTED_RETRIEVAL_ESTIMATES_H
#define PLANTED_RETRIEVAL_ESTIMATES_H

#include "base/arena.h"

typedef struct {
    int64_t rows, dim;
    uint64_t seed;
    bool passes_messages; /* GAMP goes on from the spectral estimate */
    Arena *arena;
    planted_error *error;
} Retrieval;

planted_status retrieval_trial(const Retrieval *retrieval, double *squared_cosine);

#endif
