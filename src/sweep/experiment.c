#include "sweep/experiment.h"

#include "base/file.h"
#include "base/text.h"
#include "random/stream.h"

#include <zlib.h>

uint64_t derived_seed(uint64_t seed, int64_t number) {
    Stream stream = stream_open((StreamKey){seed, PURPOSE_SWEEP, (uint64_t)number});
    return stream_bits(&stream) >> 11;
}

/* A batch of several trials is one job, whose progress is the batch's. */
static int pass_progress_on(void *context, const char *stage, double fraction) {
    Batch *batch = context;
    const double gain =
        batch->count > 1 || text_is(stage, "running") ? fraction - batch->reported : 0;
    batch->reported += gain;
    return hand_advance(batch->hand, gain * (double)batch->count * batch->cell->cost) != PLANTED_OK;
}

planted_status batch_options(Batch *batch, int slot, planted_options *options, const char *keys) {
    const Sweep *sweep = batch->sweep;
    batch->options[slot] = options;
    if (!options) return NO_MEMORY(batch->error);
    for (int k = 0; k < sweep->key_count; k++)
        if (batch->cell->values[k] && text_choice(keys, sweep->keys[k]) >= 0)
            TRY(planted_options_set(options, sweep->keys[k], batch->cell->values[k], batch->error));
    if (!planted_options_get(options, "seed")) return PLANTED_OK;
    if (batch->hand) planted_options_set_progress(options, pass_progress_on, batch);
    TRY(planted_options_set(options, "threads", "1", batch->error));
    const uint64_t seed = derived_seed(batch->cell->seed, 2 * batch->first + slot);
    return planted_options_set_number(options, "seed", (double)seed, batch->error);
}

void batch_release(Batch *batch) {
    for (int slot = 0; slot < COUNT_OF(batch->options); slot++) {
        planted_options_free(batch->options[slot]);
        planted_result_free(batch->results[slot]);
    }
    planted_prior_free(batch->prior);
    planted_table_free(batch->table);
    arena_release(&batch->arena);
}

static planted_status load_prior(InputFile *file, const char *path, planted_error *error) {
    planted_options *options = planted_prior_load_options_create();
    planted_status status = options ? PLANTED_OK : NO_MEMORY(error);
    if (options && file->activations)
        status = planted_options_set(options, "activations", file->activations, error);
    if (status == PLANTED_OK) status = planted_prior_load(path, options, &file->prior, error);
    planted_options_free(options);
    return status;
}

planted_status cell_file(Sweep *sweep, const Cell *cell, const char *key, const InputFile **found) {
    const Job *job = sweep->job;
    const bool is_prior = text_is(key, "prior");
    const char *name = cell_value(sweep, cell, key),
               *activations = is_prior ? cell_value(sweep, cell, "activations") : NULL;
    for (*found = name ? sweep->files : NULL; *found; *found = (*found)->next) {
        const char *known = (*found)->activations;
        if (text_is((*found)->name, name) && is_prior == !!(*found)->prior &&
            (activations ? text_is(known, activations) : !known))
            return PLANTED_OK;
    }
    if (!name) return PLANTED_OK;
    const char *path = name[0] == '/' || !sweep->spec_folder
                           ? name
                           : arena_print(job->scratch, "%s/%s", sweep->spec_folder, name);
    InputFile *file = NEW(job->scratch, InputFile, 1);
    TRY(job_memory(job));
    *file = (InputFile){sweep->files, name, .activations = activations};
    *found = sweep->files = file;
    TRY(is_prior ? load_prior(file, path, job->error)
                 : planted_array_load(path, NULL, &file->array, job->error));
    Bytes bytes;
    TRY(file_map(path, &bytes, job->error));
    file->checksum = (uint32_t)crc32_z(0, bytes.data, (size_t)bytes.size);
    file_unmap(&bytes);
    return PLANTED_OK;
}

double cosine_with(const planted_result *result, const char *key, const double *truth) {
    int64_t n = 0;
    const double *found = planted_result_vector(result, key, &n);
    return fmin(1, fabs(dot(found, truth, n)) /
                       sqrt(dot(found, found, n) * dot(truth, truth, n) + 1e-300));
}
