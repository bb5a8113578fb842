/* One call of the library: its options, scratch memory, threads, progress and result. */
#ifndef PLANTED_BASE_JOB_H
#define PLANTED_BASE_JOB_H

#include "base/numbers.h"
#include "base/options.h"
#include "base/result.h"

typedef struct {
    const planted_options *options;
    planted_error *error;
    planted_result *result;
    Arena *scratch; /* released when the job ends */
    uint64_t seed;
    int threads;

    Arena arena;
    planted_options *defaults; /* if the caller gave no options */
    planted_result **destination;
    double started;
    unsigned shortages; /* how many had been noted when it began */

    /* A part of a job reports no progress of its own, and asks the whole whether to go on. */
    planted_status (*ask_whole)(void *whole);
    void *whole;
} Job;

/* For code that ran out of memory and cannot say so. Each job that is running then fails. */
void note_memory_shortage(void);

/* Always pair with `job_end`, even after a failure. `options` may be NULL. */
planted_status job_begin(Job *job, const Schema *schema, const planted_options *options,
                         planted_result **result, planted_error *error);

/* Reports "seconds". `job_end` does so if the job has not. */
void job_stop_clock(const Job *job);

/* Hands the result over if all went well, and releases everything else. */
planted_status job_end(Job *job, planted_status status);

/* Fails if any allocation for the scratch memory or the result has failed. */
static inline planted_status job_memory(const Job *job) {
    TRY(arena_check(job->scratch, job->error));
    return arena_check(&job->result->arena, job->error);
}

/* Reports progress; fails if the caller cancels. Call it from the job's own thread only. */
planted_status job_progress(const Job *job, const char *stage, double fraction);

/* Fails after planted_options_cancel. It reports nothing, so it suits inner loops. */
static inline planted_status job_poll(const Job *job) {
    return job->options->cancelled ? FAIL(job->error, PLANTED_CANCELLED, "cancelled") : PLANTED_OK;
}

#endif
