/* Spherical SGD on given samples. With no truth to sign the start by, it runs opposite pairs of
 * starts side by side, and the loss tells them apart. */
#ifndef PLANTED_SGD_LEARNER_H
#define PLANTED_SGD_LEARNER_H

#include "base/arena.h"
#include "sgd/link_profile.h"

typedef struct {
    Link link;
    int64_t dim, seen, waiting;
    double step;  /* for inputs of unit variance */
    double power; /* the mean square of the inputs so far; 0 while the step is the caller's own */
    bool scales_step;
    SgdStarts starts;
    float *rows;
    SgdRowPlan *plans;
} Learner;

/* With `step` NaN, it takes an eighth of the link's critical step. The learner must not move. */
planted_status learner_begin(Learner *learner, const char *link, int64_t dim, double step,
                             uint64_t seed, Arena *arena, planted_error *error);

/* Queues a sample, for a step of `decay` times the learner's. `learner_flush` runs the queue. */
void learner_take(Learner *learner, const planted_matrix *inputs, int64_t row, double label,
                  double decay);
void learner_flush(Learner *learner);

/* The unit direction that one of the RNG_LANES starts has reached. */
void learner_direction(const Learner *learner, int start, double *direction);

#endif
