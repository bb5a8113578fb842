#include "base/crew.h"

#include <omp.h>
#include <stdatomic.h>
#include <time.h>

struct Crew {
    const Job *job;
    const Tasks *tasks;
    atomic_llong next, unfinished;
    _Atomic planted_status status;
    double done;
};

static void stop(Hand *hand, planted_status cause) {
    planted_status running = PLANTED_OK;
    planted_error *error = hand->crew->job->error;
    if (atomic_compare_exchange_strong(&hand->crew->status, &running, cause) && error)
        *error = hand->error;
}

planted_status hand_advance(Hand *hand, double work) {
    Crew *crew = hand->crew;
    double done = 0;
#pragma omp atomic capture
    done = crew->done += work;
    if (hand->thread == 0 && crew->status == PLANTED_OK) {
        Job reporter = *crew->job;
        reporter.error = &hand->error;
        TRY(job_progress(&reporter, crew->tasks->stage, fmin(1, done / crew->tasks->work)));
    }
    return crew->status == PLANTED_OK ? PLANTED_OK
                                      : FAIL(&hand->error, PLANTED_CANCELLED, "cancelled");
}

/* The naps grow with the wait, so they never add much to it. */
static void listen_until_finished(Hand *hand) {
    for (long nap = 10000; hand->crew->unfinished > 0; nap = smaller(nap + nap / 16, 2000000)) {
        nanosleep(&(struct timespec){0, nap}, NULL);
        const planted_status status = hand_advance(hand, 0);
        if (status != PLANTED_OK) stop(hand, status);
    }
}

planted_status crew_run(const Job *job, const Tasks *tasks) {
    Crew crew = {.job = job, .tasks = tasks, .unfinished = tasks->count};
#pragma omp parallel num_threads((int)larger(1, smaller(job->threads, tasks->count)))
    {
        Hand hand = {.crew = &crew, .thread = omp_get_thread_num()};
        for (int64_t task = crew.next++; task < tasks->count;
             task = crew.next++, crew.unfinished--) {
            const planted_status status =
                crew.status == PLANTED_OK ? tasks->run(tasks->context, task, &hand) : PLANTED_OK;
            if (status != PLANTED_OK) stop(&hand, status);
        }
        if (hand.thread == 0) listen_until_finished(&hand);
    }
    return crew.status;
}
