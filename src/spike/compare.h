/* The estimate beside the truth, and beside other methods' estimates from the same data. */
#ifndef PLANTED_SPIKE_COMPARE_H
#define PLANTED_SPIKE_COMPARE_H

#include "spike/recover.h"

/* Adds to a finished recovery what its options ask for. `truth` may be NULL. */
planted_status compare_with_rivals(const Job *job, const Source *source, const planted_prior *prior,
                                   const double *truth);

#endif
