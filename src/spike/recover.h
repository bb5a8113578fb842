/* One recovery: prepare the data, run a method, and report in the user's units. */
#ifndef PLANTED_SPIKE_RECOVER_H
#define PLANTED_SPIKE_RECOVER_H

#include "spike/data/matrix.h"

/* The data: rows, or else an operator that gives their products. */
typedef struct {
    const planted_matrix *rows;
    Share share;
    planted_operator apply;
    void *context;
    int64_t length, freedom;
} Source;

planted_status recover(const Job *job, const Source *source, const planted_prior *prior);

#endif
