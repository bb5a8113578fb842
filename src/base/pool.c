#include "base/pool.h"

#include <omp.h>
#include <stdatomic.h>
#include <time.h>

struct Pool {
    const Job *job;
    const Tasks *tasks;
    atomic_llong next, unfinished;
    _Atomic planted_status status;
    double done;
};

static void stop(Worker *worker, planted_status cause) {
    planted_status running = PLANTED_OK;
    planted_error *error = worker->pool->job->error;
    if (atomic_compare_exchange_strong(&worker->pool->status, &running, cause) && error)
        *error = worker->error;
}

planted_status worker_advance(Worker *worker, double work) {
    Pool *pool = worker->pool;
    double done = 0;
#pragma omp atomic capture
    done = pool->done += work;
    if (worker->thread == 0 && pool->status == PLANTED_OK) {
        Job reporter = *pool->job;
        reporter.error = &worker->error;
        TRY(job_progress(&reporter, pool->tasks->stage, fmin(1, done / pool->tasks->work)));
    }
    return pool->status == PLANTED_OK ? PLANTED_OK
                                      : FAIL(&worker->error, PLANTED_CANCELLED, "cancelled");
}

/* Each sleep, in nanoseconds, is a sixteenth longer than the last. So the final one adds about 6%
 * to the wait at most. */
static void listen_until_finished(Worker *worker) {
    for (long pause = 10000; worker->pool->unfinished > 0;
         pause = smaller(pause + pause / 16, 2000000)) {
        nanosleep(&(struct timespec){0, pause}, NULL);
        const planted_status status = worker_advance(worker, 0);
        if (status != PLANTED_OK) stop(worker, status);
    }
}

planted_status pool_run(const Job *job, const Tasks *tasks) {
    Pool pool = {.job = job, .tasks = tasks, .unfinished = tasks->count};
#pragma omp parallel num_threads((int)larger(1, smaller(job->threads, tasks->count)))
    {
        Worker worker = {.pool = &pool, .thread = omp_get_thread_num()};
        for (int64_t task = pool.next++; task < tasks->count;
             task = pool.next++, pool.unfinished--) {
            const planted_status status =
                pool.status == PLANTED_OK ? tasks->run(tasks->context, task, &worker) : PLANTED_OK;
            if (status != PLANTED_OK) stop(&worker, status);
        }
        if (worker.thread == 0) listen_until_finished(&worker);
    }
    return pool.status;
}

typedef struct {
    JobPart part;
    void *context;
} Split;

static planted_status ask_pool(void *worker) {
    return worker_advance(worker, 0);
}

static planted_status run_part(void *context, int64_t number, Worker *worker) {
    const Split *split = context;
    Arena scratch = {0};
    Job own = *worker->pool->job;
    own.error = &worker->error;
    own.scratch = &scratch;
    own.threads = 1;
    own.ask_whole = ask_pool;
    own.whole = worker;
    const planted_status status = split->part(split->context, number, &own);
    arena_release(&scratch);
    return status == PLANTED_OK ? worker_advance(worker, 1) : status;
}

typedef struct {
    const Job *job;
    const char *stage;
} Whole;

static planted_status ask_job(void *context) {
    const Whole *whole = context;
    return job_progress(whole->job, whole->stage, 0);
}

static planted_status run_alone(Whole *whole, JobPart part, void *context) {
    Arena scratch = {0};
    Job own = *whole->job;
    own.scratch = &scratch;
    own.ask_whole = ask_job;
    own.whole = whole;
    const planted_status status = part(context, 0, &own);
    arena_release(&scratch);
    return status == PLANTED_OK ? job_progress(whole->job, whole->stage, 1) : status;
}

planted_status pool_split(const Job *job, const char *stage, int64_t count, JobPart part,
                          void *context) {
    if (count == 1) return run_alone(&(Whole){job, stage}, part, context);
    return pool_run(job, &(Tasks){stage, count, (double)count, run_part, &(Split){part, context}});
}
