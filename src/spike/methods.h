/* Each method's solver, and the prior that it needs. */
#ifndef PLANTED_SPIKE_METHODS_H
#define PLANTED_SPIKE_METHODS_H

#include "spike/solvers/solvers.h"

/* Each level asks for more than the one before. */
typedef enum { NEEDS_NOTHING, NEEDS_PRIOR, NEEDS_GENERATOR, NEEDS_HOMOGENEOUS } Need;

typedef struct {
    Solver *solve;
    Need need;
} Method;

/* By SpikeMethod. */
extern const Method spike_methods[];

/* The most that this prior can serve. It may be NULL. */
Need need_met_by(const planted_prior *prior);

static inline const char *method_name(SpikeMethod method) {
    return choice_name(CHOICES(SPIKE_METHODS), (int)method);
}

#endif
