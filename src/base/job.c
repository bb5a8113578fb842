#include "base/job.h"

#include <omp.h>

static atomic_uint shortages;

void note_memory_shortage(void) {
    shortages++;
}

/* Most jobs have the options "seed" and "threads", each in its own struct. */
static int64_t common_integer(const planted_options *options, const char *name) {
    const OptionSpec *spec = option_named(options->schema, name);
    return spec ? *(const int64_t *)(options->values + spec->value_at) : 0;
}

planted_status job_begin(Job *job, const Schema *schema, const planted_options *options,
                         planted_result **result, planted_error *error) {
    *job = (Job){options, error, .destination = result, .started = omp_get_wtime()};
    job->scratch = &job->arena;
    job->shortages = shortages;
    if (!result) return BAD_CALL(error, "the pointer for the result is NULL");
    *result = NULL;
    if (!options) job->options = job->defaults = options_create(schema);
    if (!job->options) return NO_MEMORY(error);
    TRY(options_check(job->options, schema, error));
    const int threads = (int)common_integer(job->options, "threads");
    job->threads = job->options->sweep_memo ? 1 : threads ? threads : planted_default_threads();
    job->seed = (uint64_t)common_integer(job->options, "seed");
    job->result = handle_create(sizeof *job->result);
    return job->result ? PLANTED_OK : NO_MEMORY(error);
}

void job_stop_clock(const Job *job) {
    if (!planted_result_has(job->result, seconds_key.info.name))
        result_number(job->result, &seconds_key, omp_get_wtime() - job->started);
}

planted_status job_end(Job *job, planted_status status) {
    if (job->shortages != shortages) status = NO_MEMORY(job->error);
    if (status == PLANTED_OK) {
        job_stop_clock(job);
        result_list(job->result, &warnings_key);
        result_spell(job->result, job->options->spelling);
        status = job_memory(job);
    }
    options_spell_error(job->options, status, job->error);
    planted_options_free(job->defaults);
    arena_release(job->scratch);
    if (status == PLANTED_OK)
        *job->destination = job->result;
    else
        planted_result_free(job->result);
    return status;
}

planted_status job_progress(const Job *job, const char *stage, double fraction) {
    const planted_options *options = job->options;
    if (job->shortages != shortages) return NO_MEMORY(job->error);
    TRY(job_poll(job));
    if (job->whole) return job->ask_whole(job->whole);
    if (options->progress && options->progress(options->progress_context, stage, fraction))
        return FAIL(job->error, PLANTED_CANCELLED, "cancelled");
    return PLANTED_OK;
}
