/* The public functions that read and write priors, as files and as buffers. */
#include "base/options.h"
#include "formats/packed_network.h"
#include "formats/readers.h"
#include "formats/safetensors.h"
#include "formats/saved_prior.h"
#include "formats/schemas.h"
#include "formats/state_dict.h"

planted_options *planted_prior_load_options_create(void) {
    return options_create(&prior_load_schema);
}

static planted_status read_source(Source source, const planted_options *options,
                                  planted_prior **prior, planted_error *error) {
    planted_prior *made = handle_create(sizeof *made);
    if (!made) return NO_MEMORY(error);
    Arena scratch = {0};
    if (options) {
        source.activations = prior_load_options(options)->activations;
        source.decoder_output = prior_load_options(options)->decoder_output;
        source.fixed_inputs = prior_load_options(options)->fixed_inputs;
    }
    const planted_status status = source_read_prior(&source, made, &scratch, error);
    arena_release(&scratch);
    return prior_hand_over(options_spell_error(options, status, error), made, prior);
}

planted_status planted_prior_load(const char *path, const planted_options *options,
                                  planted_prior **prior, planted_error *error) {
    if (!path || !prior) return BAD_CALL(error, "the path or the pointer for the prior is NULL");
    *prior = NULL;
    if (options) TRY(options_check(options, &prior_load_schema, error));
    Source source = {.path = path};
    planted_status status = file_map(path, &source.bytes, error);
    if (status == PLANTED_OK) status = read_source(source, options, prior, error);
    file_unmap(&source.bytes);
    return error_context(status, error, path);
}

static planted_status check_external(const planted_named_bytes *files, int count,
                                     planted_error *error) {
    bool valid = count == 0 || (count > 0 && files);
    for (int i = 0; valid && i < count; i++)
        valid = files[i].name && (files[i].size == 0 || (files[i].size > 0 && files[i].data));
    return valid ? PLANTED_OK : BAD_CALL(error, "each external file needs a name, data and a size");
}

planted_status planted_prior_from_bytes(const void *data, int64_t size,
                                        const planted_named_bytes *external, int external_count,
                                        const planted_options *options, planted_prior **prior,
                                        planted_error *error) {
    if (!prior) return BAD_CALL(error, "the pointer for the prior is NULL");
    *prior = NULL;
    if (options) TRY(options_check(options, &prior_load_schema, error));
    TRY(check_external(external, external_count, error));
    Source source = {.external = external, .external_count = external_count};
    TRY(buffer_borrow(data, size, &source.bytes, error));
    return error_context(read_source(source, options, prior, error), error, "the buffer");
}

static planted_status check_savable(const planted_prior *prior, planted_error *error) {
    if (prior && prior->kind != PRIOR_CALLBACK) return PLANTED_OK;
    return BAD_CALL(error, "a NULL prior or a callback cannot be saved");
}

static planted_status write_safetensors(const planted_prior *prior, Destination destination,
                                        planted_error *error) {
    Arena scratch = {0};
    Tensors tensors;
    planted_status status = prior_to_tensors(prior, &tensors, &scratch, error);
    if (status == PLANTED_OK) status = safetensors_write(&tensors, destination, error);
    arena_release(&scratch);
    return status;
}

planted_status planted_prior_save(const planted_prior *prior, const char *path,
                                  planted_error *error) {
    TRY(check_savable(prior, error));
    return write_safetensors(prior, (Destination){.path = path}, error);
}

planted_status planted_prior_to_bytes(const planted_prior *prior, void *buffer, int64_t capacity,
                                      int64_t *size, planted_error *error) {
    Destination destination;
    TRY(buffer_destination(buffer, capacity, size, &destination, error));
    TRY(check_savable(prior, error));
    if (prior->kind == PRIOR_MIXTURE || state_dict_can_hold(&prior->network))
        return write_safetensors(prior, destination, error);
    return packed_network_write(prior, destination, error);
}
