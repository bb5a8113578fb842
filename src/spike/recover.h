/* One recovery: prepare the data, run a method, and report in the user's units. */
#ifndef PLANTED_SPIKE_RECOVER_H
#define PLANTED_SPIKE_RECOVER_H

#include "planted/recovery.h"
#include "spike/data/matrix.h"

/* The data: rows, or else an operator that gives their products. */
typedef struct {
    const planted_matrix *rows;
    Share share;
    planted_operator apply;
    void *context;
    int64_t length, freedom;
    planted_recovery *recovery; /* a zeroed handle for the fit to fill, or NULL */
} Source;

planted_status recover(const Job *job, const Source *source, const planted_prior *prior);

#endif
