/* Priors on disk. docs/formats.md describes the saved form. */
#include "base/numbers.h"
#include "base/options.h"
#include "base/text.h"
#include "formats/mixture_file.h"
#include "formats/onnx/onnx.h"
#include "formats/schemas.h"
#include "formats/state_dict.h"

#define FORMAT_VERSION "1"
#define METADATA_KEYS "planted_prior|kind|shape|activations|examples|misfit"

planted_options *planted_prior_load_options_create(void) {
    return options_create(&prior_load_schema);
}

static double metadata_number(const Tensors *tensors, const char *key) {
    const char *text = tensors_metadata(tensors, key), *end = NULL;
    return text ? text_number(text, &end) : 0;
}

static planted_status read_saved(Tensors *tensors, planted_prior *prior, Arena *scratch,
                                 planted_error *error) {
    const char *version = tensors_metadata(tensors, "planted_prior"),
               *shape = tensors_metadata(tensors, "shape");
    if (!text_is(version, FORMAT_VERSION))
        return BAD_DATA(
            error,
            "it has format version %.20s, and this release reads version " FORMAT_VERSION
            "; upgrade planted",
            version);
    if (!shape || !shape_parse(shape, &prior->shape))
        return BAD_DATA(error, "its shape is missing or damaged");
    const double examples = metadata_number(tensors, "examples"),
                 misfit = metadata_number(tensors, "misfit");
    if (!(examples >= 0 && examples < 1e15 && misfit >= 0 && misfit <= 4))
        return BAD_DATA(error, "its count of examples or its misfit is damaged");
    prior->examples = (int64_t)examples;
    prior->misfit = misfit;
    if (text_is(tensors_metadata(tensors, "kind"), "mixture"))
        return mixture_read(tensors, prior, error);
    return state_dict_read(tensors, tensors_metadata(tensors, "activations"), prior, scratch,
                           error);
}

static planted_status parse(const char *path, Bytes bytes, const char *activations,
                            planted_prior *prior, Arena *scratch, planted_error *error) {
    static const char needless[] =
        "it names its own activations; leave " OPTION("activations") " out";
    Tensors tensors;
    if (text_ends_with(path, ".onnx"))
        return activations ? BAD_CALL(error, needless)
                           : onnx_read(path, bytes, prior, scratch, error);
    if (text_ends_with(path, ".npz"))
        TRY(npz_parse(bytes, &tensors, scratch, error));
    else if (text_ends_with(path, ".safetensors"))
        TRY(safetensors_parse(bytes, METADATA_KEYS, &tensors, scratch, error));
    else
        return BAD_DATA(error, "a prior must be a .onnx, .safetensors or .npz file");
    if (tensors_metadata(&tensors, "planted_prior"))
        return activations ? BAD_CALL(error, needless)
                           : read_saved(&tensors, prior, scratch, error);
    return state_dict_read(&tensors,
                           activations ? activations : tensors_metadata(&tensors, "activations"),
                           prior, scratch, error);
}

planted_status planted_prior_load(const char *path, const planted_options *options,
                                  planted_prior **prior, planted_error *error) {
    if (!path || !prior) return BAD_CALL(error, "the path or the pointer for the prior is NULL");
    *prior = NULL;
    if (options) TRY(options_check(options, &prior_load_schema, error));
    planted_prior *made = handle_create(sizeof *made);
    if (!made) return NO_MEMORY(error);
    Arena scratch = {0};
    Bytes bytes;
    planted_status status = file_map(path, &bytes, error);
    if (status == PLANTED_OK)
        status = parse(path, bytes, options ? prior_load_options(options)->activations : NULL, made,
                       &scratch, error);
    file_unmap(&bytes);
    arena_release(&scratch);
    status = options_spell_error(options, status, error);
    return prior_hand_over(error_context(status, error, path), made, prior);
}

static planted_status save(const planted_prior *prior, const char *path, Arena *scratch,
                           planted_error *error) {
    if (!prior || prior->kind == PRIOR_CALLBACK)
        return BAD_CALL(error, "a NULL prior or a callback cannot be saved");
    ShapeText shape = shape_text(&prior->shape);
    NumberText examples = number_text((double)prior->examples), misfit = number_text(prior->misfit);
    const bool is_mixture = prior->kind == PRIOR_MIXTURE;
    Tensor arrays[MIXTURE_ARRAYS];
    Tensors tensors = {.items = arrays,
                       .count = is_mixture ? MIXTURE_ARRAYS : 0,
                       .metadata = {{"planted_prior", FORMAT_VERSION},
                                    {"kind", is_mixture ? "mixture" : "network"},
                                    {"shape", shape.text},
                                    {"examples", examples.text},
                                    {"misfit", misfit.text}},
                       .metadata_count = prior->examples ? 5 : 3};
    if (is_mixture)
        mixture_arrays(&prior->mixture, arrays);
    else
        TRY(state_dict_write(&prior->network, &tensors, scratch, error));
    return safetensors_save(path, &tensors, error);
}

planted_status planted_prior_save(const planted_prior *prior, const char *path,
                                  planted_error *error) {
    Arena scratch = {0};
    planted_status status = save(prior, path, &scratch, error);
    arena_release(&scratch);
    return status;
}
