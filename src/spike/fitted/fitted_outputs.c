#include "spike/fitted/fitted_outputs.h"

#include "spike/fitted/learned_means.h"
#include "spike/fitted/outputs.h"

typedef struct {
    const FittedRows *fitted;
    Outputs outputs;
} Task;

static void write_tile(const void *context, const Tile *tile) {
    const Task *task = context;
    for (int64_t i = 0; i < tile->count; i++)
        outputs_write(&task->outputs, tile->number + i, fitted_row(task->fitted, tile, i),
                      fitted_level(task->fitted, tile, i), tile->scratch);
}

planted_status report_fitted_rows(const FittedRows *fitted) {
    const Job *job = fitted->observation->job;
    const SpikeOptions *options = spike_options(job->options);
    const planted_recovery *r = fitted->recovery;
    DataMatrix *data = &fitted->observation->samples.sets[DATA];
    Task task = {fitted, {r, .type = data->matrix.type}};
    Outputs *out = &task.outputs;
    if (!options->with_scores && !options->with_denoised) return PLANTED_OK;
    if (options->with_scores)
        out->scores = result_new_matrix(job->result, &spike_keys.scores, PLANTED_FLOAT64,
                                        data->all_rows, r->count);
    if (options->with_denoised)
        out->denoised = result_new_matrix(job->result, &spike_keys.denoised, out->type,
                                          data->all_rows, r->length);
    TRY(job_memory(job));
    TRY(outputs_prepare(job, fitted->errors, out));
    if (out->denoised && learns_priors(fitted->observation))
        TRY(denoise_strengths(fitted, &out->posterior, &out->changes));
    TRY(data_visit(job, data, &(Visitor){write_tile, &task, out->work_size, .without_dither = true},
                   NULL));
    /* Each process has written its own rows, among zeros. */
    return out->scores ? data_sum(job, data, out->scores, data->all_rows * r->count) : PLANTED_OK;
}
