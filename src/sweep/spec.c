/* From a spec's JSON to checked cells. */
#include "base/text.h"
#include "sweep/experiment.h"

#include <jansson.h>

#define SPEC_FIELDS "experiment|trials|seed|fixed|grid|cases|plot|version"

/* No setting takes a longer list, so one more number is enough to have it refused. */
enum { SPEC_BYTES_MAX = 4 << 20, LIST_MAX = 128 };

static const Experiment *const experiments[] = {[EXPERIMENT_SGD] = &sgd_experiment,
                                                [EXPERIMENT_SPIKE] = &spike_experiment,
                                                [EXPERIMENT_INDEX] = &index_experiment,
                                                [EXPERIMENT_TWO_LAYER] = &two_layer_experiment,
                                                [EXPERIMENT_RETRIEVAL] = &retrieval_experiment};

/* A value as the command line would take it. A list of numbers is joined by commas. */
static planted_status value_text(const Job *job, const char *key, const json_t *value,
                                 const char **text) {
    *text = json_is_boolean(value) ? (json_is_true(value) ? "true" : "false") : NULL;
    if (json_is_string(value)) *text = arena_print(job->scratch, "%s", json_string_value(value));
    if (json_is_number(value))
        *text = arena_print(job->scratch, "%s", number_text(json_number_value(value)).text);
    const bool takes_list = text_choice("network|output-weights|start-overlap", key) >= 0;
    for (size_t i = 0; takes_list && i < json_array_size(value) && i <= LIST_MAX; i++)
        *text = arena_print(job->scratch, "%s%s%s", *text ? *text : "", i ? "," : "",
                            number_text(json_number_value(json_array_get(value, i))).text);
    TRY(job_memory(job));
    if (*text || json_is_null(value)) return PLANTED_OK;
    return BAD_CALL(
        job->error,
        "\"%.60s\" takes one number, text or truth value here; lists belong in \"grid\"", key);
}

static planted_status set_option(const Job *job, planted_options *options, const char *key,
                                 const json_t *value) {
    const char *text = NULL;
    TRY(value_text(job, key, value, &text));
    return text ? planted_options_set(options, key, text, job->error) : PLANTED_OK;
}

static planted_status read_field(const Sweep *sweep, const char *key, const json_t *value) {
    const Job *job = sweep->job;
    if (text_choice(SPEC_FIELDS, key) < 0)
        return BAD_CALL(job->error, "it has no field \"%.60s\"; the fields are " SPEC_FIELDS, key);
    if (text_choice("fixed|grid|plot", key) >= 0)
        return json_is_object(value) ? PLANTED_OK
                                     : BAD_CALL(job->error, "\"%s\" must be an object", key);
    if (text_is(key, "cases"))
        return json_array_size(value) ? PLANTED_OK
                                      : BAD_CALL(job->error, "\"cases\" must be a list of objects");
    return set_option(job, sweep->header, key, value);
}

static planted_status read_header(Sweep *sweep, json_t *spec, uint64_t *seed) {
    const Job *job = sweep->job;
    const HeaderOptions *header = header_options(sweep->header);
    const char *key = NULL;
    json_t *value = NULL;
    if (!json_is_object(spec)) return BAD_CALL(job->error, "it must be a JSON object");
    json_object_foreach (spec, key, value)
        TRY(read_field(sweep, key, value));
    if (!header->given.experiment)
        return BAD_CALL(
            job->error,
            "it needs an \"experiment\": sgd, spike, index, two-layer or phase-retrieval");
    sweep->experiment = experiments[header->experiment];
    sweep->settings = experiment_settings(sweep->experiment, job->scratch);
    sweep->trials = header->trials;
    *seed = (uint64_t)header->seed;
    return job_memory(job);
}

/* A key may recur among the cases, and a case may override "fixed"; nothing else may repeat. */
static planted_status add_keys(Sweep *sweep, json_t *settings, int first_exclusive, bool is_case) {
    const Job *job = sweep->job;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (settings, key, value) {
        const int known = sweep_key(sweep, key);
        if (text_choice(sweep->settings, key) < 0 && !(is_case && text_is(key, "label")))
            return BAD_CALL(job->error, "the %s experiment has no setting \"%.60s\"; it has %s",
                            sweep->experiment->name, key, sweep->settings);
        if (known < 0 && sweep->key_count == KEYS_MAX)
            return BAD_CALL(job->error, "it has more than the limit of %d settings", KEYS_MAX);
        if (known >= first_exclusive)
            return BAD_CALL(job->error, "\"%s\" is in \"grid\" and elsewhere too", key);
        if (known < 0) sweep->keys[sweep->key_count++] = arena_print(job->scratch, "%s", key);
        TRY(job_memory(job));
    }
    return PLANTED_OK;
}

static planted_status collect_keys(Sweep *sweep, json_t *cases, json_t *grid, json_t *fixed) {
    planted_error *error = sweep->job->error;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        if (!json_is_object(json_array_get(cases, i)))
            return BAD_CALL(error, "case %zu must be an object", i + 1);
        TRY(add_keys(sweep, json_array_get(cases, i), KEYS_MAX, true));
    }
    const int case_keys = sweep->case_keys = sweep->key_count;
    TRY(add_keys(sweep, grid, 0, false));
    sweep->varying_count = sweep->key_count;
    sweep->cell_count = larger(1, (int64_t)json_array_size(cases));
    for (int k = case_keys; k < sweep->varying_count && sweep->cell_count <= CELLS_MAX; k++) {
        sweep->cell_count *= (int64_t)json_array_size(json_object_get(grid, sweep->keys[k]));
        if (sweep->cell_count == 0)
            return BAD_CALL(error, "\"%s\" in \"grid\" must be a list of one value or more",
                            sweep->keys[k]);
    }
    if (sweep->cell_count > CELLS_MAX)
        return BAD_CALL(error, "it has more than the limit of %d cells", CELLS_MAX);
    return add_keys(sweep, fixed, case_keys, false);
}

/* The grid's last key runs fastest, and the cases slowest. */
static planted_status fill_cell(const Sweep *sweep, json_t *spec, int64_t number, Cell *cell) {
    const json_t *values[KEYS_MAX] = {NULL};
    for (int k = sweep->key_count - 1; k >= 0; k--) {
        const json_t *axis = json_object_get(json_object_get(spec, "grid"), sweep->keys[k]);
        if (!axis) continue;
        values[k] = json_array_get(axis, (size_t)number % json_array_size(axis));
        number /= (int64_t)json_array_size(axis);
    }
    for (int k = 0; k < sweep->key_count; k++) {
        if (!values[k])
            values[k] = json_object_get(
                json_array_get(json_object_get(spec, "cases"), (size_t)number), sweep->keys[k]);
        if (!values[k]) values[k] = json_object_get(json_object_get(spec, "fixed"), sweep->keys[k]);
        if (values[k]) TRY(value_text(sweep->job, sweep->keys[k], values[k], &cell->values[k]));
    }
    return PLANTED_OK;
}

/* The cells' settings as texts, so that spacing, the order of "fixed" and the spelling of a number
 * do not make a spec another one. */
static planted_status write_identity(const Sweep *sweep, uint64_t seed, bool with_weights,
                                     const char **out) {
    json_t *settings = json_object(), *files = json_object();
    int failures = 0;
    for (int k = 0; k < sweep->key_count; k++) {
        json_t *values = json_array();
        for (int64_t c = 0; c < (k < sweep->varying_count ? sweep->cell_count : 1); c++)
            failures |= json_array_append_new(values, sweep->cells[c].values[k]
                                                          ? json_string(sweep->cells[c].values[k])
                                                          : json_null());
        failures |= json_object_set_new(settings, sweep->keys[k], values);
    }
    for (const InputFile *file = sweep->files; file; file = file->next)
        failures |= json_object_set_new(
            files, file->name,
            json_integer(with_weights ? file->checksum_with_weights : file->checksum));
    json_t *identity = json_pack("{s:s, s:I, s:I, s:o, s:o}", "experiment", sweep->experiment->name,
                                 "trials", (json_int_t)sweep->trials, "seed", (json_int_t)seed,
                                 "settings", settings, "files", files);
    const size_t size = failures ? 0 : json_dumpb(identity, NULL, 0, JSON_SORT_KEYS);
    char *text = NEW(sweep->job->scratch, char, (int64_t)size + 1);
    const bool whole = size && text && json_dumpb(identity, text, size, JSON_SORT_KEYS) == size;
    json_decref(identity);
    *out = text;
    return whole ? PLANTED_OK : NO_MEMORY(sweep->job->error);
}

static planted_status read_spec(Sweep *sweep, json_t *spec) {
    const Job *job = sweep->job;
    uint64_t seed = 0;
    TRY(read_header(sweep, spec, &seed));
    TRY(collect_keys(sweep, json_object_get(spec, "cases"), json_object_get(spec, "grid"),
                     json_object_get(spec, "fixed")));
    if (sweep_options(job->options)->given.seed) seed = job->seed;
    sweep->measure_count = sweep->experiment->measure_count;
    sweep->cells = NEW(job->scratch, Cell, sweep->cell_count);
    const char **values = NEW(job->scratch, const char *, sweep->cell_count * sweep->key_count),
               *key = NULL;
    TRY(job_memory(job));
    for (int64_t c = 0; c < sweep->cell_count; c++) {
        Cell *cell = &sweep->cells[c];
        *cell = (Cell){values + c * sweep->key_count, .seed = derived_seed(seed, c)};
        TRY(fill_cell(sweep, spec, c, cell));
        Batch batch = {sweep, cell, .error = job->error};
        const planted_status status = sweep->experiment->prepare(sweep, cell, &batch);
        batch_release(&batch);
        if (status != PLANTED_OK) return error_context(status, job->error, cell_name(sweep, cell));
        if (sweep_row_count(sweep) > VALUES_MAX / sweep_width(sweep))
            return BAD_CALL(job->error,
                            "its trials would hold more than the limit of 2^27 numbers");
        TRY(job_progress(job, "checking", (double)(c + 1) / (double)sweep->cell_count));
    }
    json_t *value = NULL;
    json_object_foreach (json_object_get(spec, "plot"), key, value)
        TRY(set_option(job, sweep->plot, key, value));
    TRY(sweep_choose_view(sweep));
    TRY(write_identity(sweep, seed, false, &sweep->first_identity));
    return write_identity(sweep, seed, true, &sweep->identity);
}

planted_status sweep_read(const Job *job, const char *text, const char *spec_folder, Sweep *sweep) {
    *sweep = (Sweep){job, .spec_folder = spec_folder, .header = spec_options(&header_schema),
                     .plot = spec_options(&plot_schema), .memo = NEW(job->scratch, Memo, 1)};
    if (!sweep->header || !sweep->plot || !sweep->memo) return NO_MEMORY(job->error);
    if (strnlen(text, SPEC_BYTES_MAX + 1) > SPEC_BYTES_MAX)
        return BAD_CALL(job->error, "the spec passes the limit of %d MB", SPEC_BYTES_MAX >> 20);
    if (strncmp(text, BYTE_ORDER_MARK, 3) == 0) text += 3;
    json_error_t fault;
    json_t *spec = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    const planted_status status =
        spec ? read_spec(sweep, spec)
             : BAD_CALL(job->error, "line %d, column %d is not valid JSON: %s", fault.line,
                        fault.column, fault.text);
    json_decref(spec);
    spell_error(PLANTED_SPELL_JSON, status, job->error);
    return status == PLANTED_BAD_CALL ? error_context(status, job->error, "the spec") : status;
}

void sweep_release(Sweep *sweep) {
    planted_options_free(sweep->header);
    planted_options_free(sweep->plot);
    if (sweep->memo) arena_release(&sweep->memo->arena);
    for (InputFile *file = sweep->files; file; file = file->next) {
        planted_prior_free(file->prior);
        planted_array_free(file->array);
    }
}
