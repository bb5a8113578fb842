#include "base/job.h"

#include <omp.h>

planted_status job_begin(Job *job, const OptionTable *table, const planted_options *options,
                         planted_result **result, planted_error *error) {
    *job = (Job){.error = error,
                 .defaults = {.table = table},
                 .destination = result,
                 .started = omp_get_wtime()};
    job->scratch = &job->arena;
    job->options = options ? options : &job->defaults;
    if (!result) return BAD_CALL(error, "the pointer for the result is NULL");
    *result = NULL;
    TRY(options_check(job->options, table, error));
    job->seed = (uint64_t)option_integer(job->options, "seed");
    job->threads = (int)option_number_or(job->options, "threads", omp_get_max_threads());
    job->result = handle_create(sizeof *job->result);
    return job->result ? PLANTED_OK : NO_MEMORY(error);
}

planted_status job_end(Job *job, planted_status status) {
    if (status == PLANTED_OK) {
        result_number(job->result, "seconds", omp_get_wtime() - job->started);
        result_list(job->result, "warnings");
        status = job_memory(job);
    }
    arena_release(job->scratch);
    if (status == PLANTED_OK)
        *job->destination = job->result;
    else
        planted_result_free(job->result);
    return status;
}

planted_status job_progress(const Job *job, const char *stage, double fraction) {
    const planted_options *options = job->options;
    if (options->cancelled ||
        (options->progress && options->progress(options->progress_context, stage, fraction)))
        return FAIL(job->error, PLANTED_CANCELLED, "cancelled");
    return PLANTED_OK;
}
