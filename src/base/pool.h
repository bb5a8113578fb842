/* A worker pool: a job's threads take tasks of unequal length in order. The calling thread reports
 * progress for all, and still listens for a cancellation once it has no task left. */
#ifndef PLANTED_BASE_POOL_H
#define PLANTED_BASE_POOL_H

#include "base/job.h"

typedef struct Pool Pool;

typedef struct {
    Pool *pool;
    int thread; /* 0 is the caller's */
    planted_error error;
} Worker;

typedef struct {
    const char *stage;
    int64_t count;
    double work; /* of all tasks, in the units of `worker_advance` */
    planted_status (*run)(void *context, int64_t task, Worker *worker);
    void *context;
} Tasks;

/* Uses up to `job->threads`. The first failure stops the other tasks, and is the one returned. */
planted_status pool_run(const Job *job, const Tasks *tasks);
/* Counts work as done. A task passes on the failure that tells it to stop. */
planted_status worker_advance(Worker *worker, double work);

typedef planted_status (*JobPart)(void *context, int64_t number, const Job *own);

/* Runs parts of a job side by side. Each gets a job of its own, with scratch memory that ends
 * with it, and with one thread unless it is the only part. It must leave the result alone. */
planted_status pool_split(const Job *job, const char *stage, int64_t count, JobPart part,
                          void *context);

#endif
