/* Tasks of unequal length, dealt in order to a job's threads. The calling thread reports for all,
 * and goes on listening for a cancellation after its own tasks have run out. */
#ifndef PLANTED_BASE_CREW_H
#define PLANTED_BASE_CREW_H

#include "base/job.h"

typedef struct Crew Crew;

typedef struct {
    Crew *crew;
    int thread; /* 0 is the caller's */
    planted_error error;
} Hand;

typedef struct {
    const char *stage;
    int64_t count;
    double work; /* of all tasks, in the units of `hand_advance` */
    planted_status (*run)(void *context, int64_t task, Hand *hand);
    void *context;
} Tasks;

/* Uses up to `job->threads`. The first failure stops the other tasks, and is the one returned. */
planted_status crew_run(const Job *job, const Tasks *tasks);
/* Counts work as done. A task passes on the failure that tells it to stop. */
planted_status hand_advance(Hand *hand, double work);

#endif
