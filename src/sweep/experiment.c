#include "sweep/experiment.h"

#include "base/file.h"
#include "base/text.h"
#include "formats/readers.h"
#include "formats/schemas.h"
#include "prior/prior.h"
#include "random/rng.h"

#include <zlib.h>

uint64_t derived_seed(uint64_t seed, int64_t number) {
    Rng rng = rng_open((RngKey){seed, PURPOSE_SWEEP, (uint64_t)number});
    return rng_bits(&rng) >> 11;
}

/* A batch of several trials is one job, whose progress is the batch's. */
static int pass_progress_on(void *context, const char *stage, double fraction) {
    Batch *batch = context;
    const double gain =
        batch->count > 1 || text_is(stage, "running") ? fraction - batch->reported : 0;
    batch->reported += gain;
    return worker_advance(batch->worker, gain * (double)batch->count * batch->cell->cost) !=
           PLANTED_OK;
}

const char *experiment_settings(const Experiment *experiment, Arena *arena) {
    const char *list = experiment->own_settings;
    for (int j = 0; j < COUNT_OF(experiment->jobs) && experiment->jobs[j]; j++)
        for (const OptionSpec *spec = experiment->jobs[j]->options; list && spec->info.name; spec++)
            if (!spec->not_swept && text_choice(list, spec->info.name) < 0)
                list = arena_print(arena, "%s%s%s", list, *list ? "|" : "", spec->info.name);
    return list;
}

planted_options *spec_options(const Schema *schema) {
    planted_options *options = options_create(schema);
    if (options) planted_options_set_spelling(options, PLANTED_SPELL_JSON);
    return options;
}

planted_status batch_options(Batch *batch, int slot, const Schema *schema) {
    const Sweep *sweep = batch->sweep;
    planted_options *options = batch->options[slot] = spec_options(schema);
    if (!options) return NO_MEMORY(batch->error);
    for (int k = 0; k < sweep->key_count; k++) {
        const OptionSpec *spec = option_named(schema, sweep->keys[k]);
        if (batch->cell->values[k] && spec && !spec->not_swept)
            TRY(option_set(options, spec->value_at, batch->cell->values[k], batch->error));
    }
    options->sweep_memo = sweep->memo;
    if (batch->worker) planted_options_set_progress(options, pass_progress_on, batch);
    if (!option_named(schema, "seed")) return PLANTED_OK;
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

planted_status cell_records(Sweep *sweep, Cell *cell, int64_t steps, int64_t records) {
    planted_error *error = sweep->job->error;
    if (records > steps + 1) return BAD_CALL(error, "there are more records than steps");
    if (cell > sweep->cells && records != sweep->records)
        return BAD_CALL(error, "\"records\" must be the same in every cell");
    cell->steps = steps;
    sweep->records = records;
    return PLANTED_OK;
}

void batch_keep_records(const Batch *batch, planted_matrix records) {
    const Sweep *sweep = batch->sweep;
    for (int64_t i = 0; i < batch->count; i++)
        for (int64_t r = 0; r < sweep->records; r++)
            batch->rows[i * sweep_width(sweep) + sweep->measure_count + r] =
                planted_matrix_at(&records, r, i);
}

void pass_on_warnings(Sweep *sweep, const Cell *cell, const planted_result *result) {
    enum { WARNED_CELLS_MAX = 8 };
    int64_t count = 0;
    const char *const *warnings = texts_in(result, &warnings_key, &count);
    sweep->warned_cells += count > 0;
    for (int64_t i = 0; i < count && sweep->warned_cells <= WARNED_CELLS_MAX; i++)
        result_warn(sweep->job->result, "%s: %s", cell_name(sweep, cell), warnings[i]);
    if (cell == sweep->cells + sweep->cell_count - 1 && sweep->warned_cells > WARNED_CELLS_MAX)
        result_warn(sweep->job->result, "%" PRId64 " more cells have such warnings",
                    sweep->warned_cells - WARNED_CELLS_MAX);
}

static planted_status load_prior(const Sweep *sweep, const Cell *cell, const char *path,
                                 planted_prior **prior) {
    planted_error *error = sweep->job->error;
    planted_options *options = spec_options(&prior_load_schema);
    planted_status status = options ? PLANTED_OK : NO_MEMORY(error);
    for (const OptionSpec *spec = prior_load_schema.options; spec->info.name; spec++) {
        const char *value = cell_value(sweep, cell, spec->info.name);
        if (value && status == PLANTED_OK)
            status = option_set(options, spec->value_at, value, error);
    }
    if (status == PLANTED_OK) status = planted_prior_load(path, options, prior, error);
    planted_options_free(options);
    return status;
}

static bool loads_alike(const Sweep *sweep, const Cell *a, const Cell *b) {
    for (const OptionSpec *spec = prior_load_schema.options; spec->info.name; spec++) {
        const char *left = cell_value(sweep, a, spec->info.name),
                   *right = cell_value(sweep, b, spec->info.name);
        if (right ? !text_is(left, right) : left != NULL) return false;
    }
    return true;
}

static planted_status add_checksum(const Job *job, const char *path, uint32_t *checksum) {
    Bytes bytes;
    TRY(job_memory(job));
    TRY(map_named_file(path, &bytes, job->error));
    *checksum = (uint32_t)crc32_z(*checksum, bytes.data, (size_t)bytes.size);
    file_unmap(&bytes);
    return PLANTED_OK;
}

planted_status cell_file(Sweep *sweep, const Cell *cell, const char *key, const InputFile **found) {
    const Job *job = sweep->job;
    const bool is_prior = text_is(key, "prior");
    const char *name = cell_value(sweep, cell, key);
    for (*found = name ? sweep->files : NULL; *found; *found = (*found)->next)
        if (text_is((*found)->name, name) && is_prior == !!(*found)->prior &&
            (!is_prior || loads_alike(sweep, (*found)->cell, cell)))
            return PLANTED_OK;
    if (!name) return PLANTED_OK;
    const char *path = name[0] == '/' || !sweep->spec_folder
                           ? name
                           : arena_print(job->scratch, "%s/%s", sweep->spec_folder, name);
    InputFile *file = NEW(job->scratch, InputFile, 1);
    TRY(job_memory(job));
    *file = (InputFile){sweep->files, name, .cell = cell};
    *found = sweep->files = file;
    TRY(is_prior ? load_prior(sweep, cell, path, &file->prior)
                 : planted_array_load(path, NULL, &file->array, job->error));
    TRY(add_checksum(job, path, &file->checksum));
    file->checksum_with_weights = file->checksum;
    const char *slash = strrchr(path, '/');
    for (const Sidecar *data = is_prior ? file->prior->sidecars : NULL; data; data = data->next)
        TRY(add_checksum(job,
                         arena_print(job->scratch, "%.*s%s", slash ? (int)(slash + 1 - path) : 0,
                                     path, data->name),
                         &file->checksum_with_weights));
    return PLANTED_OK;
}

double cosine_with(const planted_result *result, const VectorKey *key, const double *truth) {
    int64_t n = 0;
    const double *found = vector_in(result, key, &n);
    return fmin(1, fabs(dot(found, truth, n)) /
                       sqrt(dot(found, found, n) * dot(truth, truth, n) + 1e-300));
}
