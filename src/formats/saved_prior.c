#include "formats/saved_prior.h"

#include "base/text.h"
#include "formats/mixture_file.h"
#include "formats/state_dict.h"

#define FORMAT_VERSION "1"
/* A misfit is a share of a signal's energy, so about 1 at most. A far larger one is damage. */
#define MISFIT_MAX 4.0

static double metadata_number(const Tensors *tensors, const char *key) {
    const char *text = tensors_metadata(tensors, key), *end = NULL;
    return text ? text_number(text, &end) : 0;
}

static planted_status read_metadata(const Tensors *tensors, planted_prior *prior,
                                    planted_error *error) {
    const char *version = tensors_metadata(tensors, "planted_prior"),
               *shape = tensors_metadata(tensors, "shape");
    TRY(tensors_check_version(version, FORMAT_VERSION, error));
    if (!shape || !shape_parse(shape, &prior->shape))
        return BAD_DATA(error, "its shape is missing or damaged");
    const double examples = metadata_number(tensors, "examples"),
                 misfit = metadata_number(tensors, "misfit");
    if (!(examples >= 0 && examples < STORED_COUNT_MAX && misfit >= 0 && misfit <= MISFIT_MAX))
        return BAD_DATA(error, "its count of examples or its misfit is damaged");
    prior->examples = (int64_t)examples;
    prior->misfit = misfit;
    return PLANTED_OK;
}

planted_status prior_from_tensors(const Source *source, Tensors *tensors, planted_prior *prior,
                                  Arena *scratch, planted_error *error) {
    if (tensors_metadata(tensors, "planted_prior")) {
        TRY(refuse_activations(source, error));
        TRY(read_metadata(tensors, prior, error));
        if (text_is(tensors_metadata(tensors, "kind"), "mixture"))
            return mixture_read(tensors, prior, error);
    }
    const char *activations =
        source->activations ? source->activations : tensors_metadata(tensors, "activations");
    return state_dict_read(tensors, activations, prior, scratch, error);
}

static void add_metadata(Tensors *tensors, const char *key, const char *value, Arena *scratch) {
    tensors->metadata[tensors->metadata_count++] =
        (Metadata){key, arena_print(scratch, "%s", value)};
}

planted_status prior_to_tensors(const planted_prior *prior, Tensors *tensors, Arena *scratch,
                                planted_error *error) {
    const bool is_mixture = prior->kind == PRIOR_MIXTURE;
    *tensors = (Tensors){0};
    add_metadata(tensors, "planted_prior", FORMAT_VERSION, scratch);
    add_metadata(tensors, "kind", is_mixture ? "mixture" : "network", scratch);
    add_metadata(tensors, "shape", shape_text(&prior->shape).text, scratch);
    if (prior->examples) {
        add_metadata(tensors, "examples", number_text((double)prior->examples).text, scratch);
        add_metadata(tensors, "misfit", number_text(prior->misfit).text, scratch);
    }
    if (!is_mixture) return state_dict_write(&prior->network, tensors, scratch, error);
    tensors->items = NEW(scratch, Tensor, MIXTURE_ARRAYS);
    TRY(arena_check(scratch, error));
    tensors->count = MIXTURE_ARRAYS;
    mixture_arrays(&prior->mixture, tensors->items);
    return PLANTED_OK;
}
