#include "formats/tensors.h"

#include "base/text.h"

planted_status tensors_add(Tensors *tensors, const char *name, const Stored *stored, Arena *arena,
                           planted_error *error) {
    float *values = NEW(arena, float, shape_size(&stored->shape));
    const char *copy = arena_print(arena, "%s", name);
    TRY(arena_check(arena, error));
    stored_decode(stored, PLANTED_FLOAT32, values);
    tensors->items[tensors->count++] = (Tensor){copy, stored->shape, .values = values};
    return PLANTED_OK;
}

planted_status tensors_check_version(const char *version, const char *known, planted_error *error) {
    if (text_is(version, known)) return PLANTED_OK;
    return BAD_DATA(
        error, "it has format version %.20s, and this release reads version %s; upgrade planted",
        version, known);
}

const Tensor *tensors_find(const Tensors *tensors, const char *name) {
    for (int i = 0; i < tensors->count; i++)
        if (text_is(name, tensors->items[i].name)) return &tensors->items[i];
    return NULL;
}

const char *tensors_metadata(const Tensors *tensors, const char *key) {
    for (int i = 0; i < tensors->metadata_count; i++)
        if (text_is(key, tensors->metadata[i].key)) return tensors->metadata[i].value;
    return NULL;
}
