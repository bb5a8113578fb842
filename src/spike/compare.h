/* The estimate beside the truth, and beside other methods' estimates from the same data. */
#ifndef PLANTED_SPIKE_COMPARE_H
#define PLANTED_SPIKE_COMPARE_H

#include "spike/recover.h"
#include "spike/truth.h"

/* Adds to a finished recovery what its options ask for. There may be no truth. */
planted_status compare_with_rivals(const Job *job, const Source *source, const planted_prior *prior,
                                   const Directions *truth);

#endif
