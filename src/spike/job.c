/* The spike job's public functions. */

#include "spike/compare.h"
#include "spike/fitted/recovery.h"
#include "spike/settings.h"

planted_options *planted_spike_options_create(void) {
    return options_create(&spike_schema);
}

/* Processes that round differently would take different numbers of passes, and so wait for each
 * other for ever. They have only sums to compare by: a letter of the kernels' name is the same in
 * all of them exactly if its variance over them is zero. */
static planted_status check_same_kernels(Share share, planted_error *error) {
    enum { LETTERS = 16 };
    const char *name = planted_kernels();
    double sums[2 * LETTERS + 1] = {0}, *squares = sums + LETTERS, *processes = squares + LETTERS;
    for (int i = 0; i < LETTERS && name[i]; i++) {
        sums[i] = name[i];
        squares[i] = square(name[i]);
    }
    *processes = 1;
    if (share.sum(share.context, sums, COUNT_OF(sums)))
        return FAIL(error, PLANTED_CANCELLED, "cancelled");
    for (int i = 0; i < LETTERS; i++)
        if (square(sums[i]) != *processes * squares[i])
            return BAD_CALL(
                error,
                "the processes run different kernels; set PLANTED_KERNELS to ones that all have");
    return PLANTED_OK;
}

static planted_status check_outputs(const SpikeOptions *options, const Source *source,
                                    planted_error *error) {
    if (!source->rows && (options->with_scores || options->with_denoised))
        return BAD_CALL(error, "an operator has no rows to score or denoise");
    if (options->model == MODEL_WIGNER && (options->with_scores || source->recovery))
        return BAD_CALL(error, "a Wigner matrix has no samples, so it has no scores, and its "
                               "recovery cannot be saved for new ones");
    if (source->share.sum && options->with_denoised)
        return BAD_CALL(error, "rows that are split between processes cannot be denoised in the "
                               "fit; save the recovery, and apply it to them");
    return PLANTED_OK;
}

static planted_status run(const Job *job, const Source *source, const planted_prior *prior) {
    Directions truth;
    if (!source->rows && !source->apply)
        return BAD_CALL(job->error, "the data or the operator are NULL");
    if (source->share.first_row != 0 && !source->share.sum)
        return BAD_CALL(job->error, "a share of the rows needs a sum");
    TRY(spike_check(spike_options(job->options), prior, source->length, job->error));
    TRY(check_outputs(spike_options(job->options), source, job->error));
    TRY(read_truth(job, source->length, &truth));
    if (source->share.sum) TRY(check_same_kernels(source->share, job->error));
    TRY(recover(job, source, prior));
    job_stop_clock(job);
    Source for_rivals = *source;
    for_rivals.recovery = NULL;
    return compare_with_rivals(job, &for_rivals, prior, &truth);
}

static planted_status spike_job(const Source *source, const planted_prior *prior,
                                const planted_options *options, planted_result **result,
                                planted_error *error) {
    Job job;
    const planted_status status = job_begin(&job, &spike_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? run(&job, source, prior) : status);
}

planted_status planted_spike_recover_share(const planted_matrix *rows, int64_t first_row,
                                           planted_sum sum, void *context,
                                           const planted_prior *prior,
                                           const planted_options *options, planted_result **result,
                                           planted_error *error) {
    const Source source = {rows, {first_row, sum, context}, .length = rows ? rows->columns : 0};
    return spike_job(&source, prior, options, result, error);
}

planted_status planted_spike_recover(const planted_matrix *data, const planted_prior *prior,
                                     const planted_options *options, planted_result **result,
                                     planted_error *error) {
    return planted_spike_recover_share(data, 0, NULL, NULL, prior, options, result, error);
}

planted_status planted_spike_fit_share(const planted_matrix *rows, int64_t first_row,
                                       planted_sum sum, void *context, const planted_prior *prior,
                                       const planted_options *options, planted_recovery **recovery,
                                       planted_result **result, planted_error *error) {
    if (result) *result = NULL;
    if (!recovery) return BAD_CALL(error, "the pointer for the recovery is NULL");
    planted_recovery *made = handle_create(sizeof *made);
    const Source source = {
        rows, {first_row, sum, context}, .length = rows ? rows->columns : 0, .recovery = made};
    return recovery_hand_over(made ? spike_job(&source, prior, options, result, error)
                                   : NO_MEMORY(error),
                              made, recovery);
}

planted_status planted_spike_fit(const planted_matrix *data, const planted_prior *prior,
                                 const planted_options *options, planted_recovery **recovery,
                                 planted_result **result, planted_error *error) {
    return planted_spike_fit_share(data, 0, NULL, NULL, prior, options, recovery, result, error);
}

planted_status planted_spike_recover_operator(planted_operator apply, void *context, int64_t length,
                                              int64_t degrees_of_freedom,
                                              const planted_prior *prior,
                                              const planted_options *options,
                                              planted_result **result, planted_error *error) {
    const Source source = {
        .apply = apply, .context = context, .length = length, .freedom = degrees_of_freedom};
    return spike_job(&source, prior, options, result, error);
}
