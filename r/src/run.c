/* The one entry point. A job runs on a thread of its own, so that R's can take an interrupt.
 * OpenMP's pool then also ends with the job, which keeps a later mclapply safe. */
#include "call.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Utils.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <time.h>

typedef struct {
    Call call;
    const Job *job;
    SEXP arguments, options;
    planted_status status;
    pthread_t thread;
    bool is_running;
} Run;

static void *work(void *context) {
    Run *run = context;
    run->status = run->job->run(&run->call);
    return NULL;
}

/* R's signal handlers must run on R's thread. */
static void start(Run *run) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    run->is_running = pthread_create(&run->thread, NULL, work, run) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!run->is_running) Rf_errorcall(R_NilValue, "cannot start a thread");
}

static void wait_for(Run *run) {
    enum { NANOSECONDS = 1000000000, PAUSE = NANOSECONDS / 20 };
    while (run->is_running) {
        struct timespec until;
        R_CheckUserInterrupt();
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + PAUSE) / NANOSECONDS;
        until.tv_nsec = (until.tv_nsec + PAUSE) % NANOSECONDS;
        run->is_running = pthread_timedjoin_np(run->thread, NULL, &until) != 0;
    }
}

static SEXP perform(void *context) {
    Run *run = context;
    Call *call = &run->call;
    if (run->job->create_options) {
        call->given.options = run->job->create_options();
        if (!call->given.options) Rf_errorcall(R_NilValue, "out of memory");
        read_options(call, run->options);
    }
    read_arguments(call, run->arguments);
    start(run);
    wait_for(run);
    check(call, run->status);
    return outcome_as_list(call);
}

static void free_handles(const Handles *handles) {
    planted_options_free(handles->options);
    planted_table_free(handles->table);
    planted_prior_free(handles->prior);
    planted_model_free(handles->model);
    planted_recovery_free(handles->recovery);
}

/* After an interrupt the job still reads R's memory, so it must end before R goes on. */
static void clean_up(void *context) {
    const Run *run = context;
    if (run->is_running && run->call.given.options) planted_options_cancel(run->call.given.options);
    if (run->is_running) pthread_join(run->thread, NULL);
    free_handles(&run->call.given);
    free_handles(&run->call.made);
    planted_result_free(run->call.result);
}

static SEXP run_job(SEXP name, SEXP arguments, SEXP options) {
    Run run = {.job = job_named(CHAR(Rf_asChar(name))), .arguments = arguments, .options = options};
    return R_ExecWithCleanup(perform, &run, clean_up, &run);
}

void R_init_planted(DllInfo *library);

void R_init_planted(DllInfo *library) {
    static const R_CallMethodDef methods[] = {{"run_job", (DL_FUNC)(void (*)(void))run_job, 3},
                                              {0}};
    R_registerRoutines(library, NULL, methods, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
}
