#include "formats/safetensors.h"

#include "base/numbers.h"
#include "base/text.h"
#include "formats/saved_prior.h"

#include <jansson.h>
#include <stdlib.h>

enum { LENGTH_SIZE = 8, HEADER_MAX = 4 << 20 };

static const struct {
    const char *name;
    Encoding encoding;
} types[] = {{"F64", {STORED_FLOAT, 8, false}},  {"F32", {STORED_FLOAT, 4, false}},
             {"F16", {STORED_FLOAT, 2, false}},  {"BF16", {STORED_BFLOAT, 2, false}},
             {"I64", {STORED_SIGNED, 8, false}}, {"I32", {STORED_SIGNED, 4, false}},
             {"U8", {STORED_UNSIGNED, 1, false}}};

static const char *encoding_name(Encoding encoding) {
    for (int i = 0; i < COUNT_OF(types); i++)
        if (types[i].encoding.kind == encoding.kind && types[i].encoding.size == encoding.size)
            return types[i].name;
    return NULL;
}

static Encoding encoding_named(const char *name) {
    for (int i = 0; i < COUNT_OF(types); i++)
        if (text_is(name, types[i].name)) return types[i].encoding;
    return (Encoding){0};
}

/* `unclaimed` counts down the body's bytes. Arrays that shared them could fill memory. */
static planted_status read_entry(const char *name, json_t *entry, Bytes body, int64_t *unclaimed,
                                 Tensors *tensors, Arena *arena, planted_error *error) {
    const char *dtype = NULL;
    json_t *shape = NULL;
    json_int_t begin = 0, end = 0;
    if (json_unpack(entry, "{s:s, s:o, s:[II]}", "dtype", &dtype, "shape", &shape, "data_offsets",
                    &begin, &end) != 0 ||
        !json_is_array(shape) || json_array_size(shape) > AXES_MAX || begin < 0 || end < begin)
        return BAD_DATA(error, "its entry in the header is damaged");
    if (end > body.size) return BAD_DATA(error, "the file is truncated before its end");
    if ((*unclaimed -= end - begin) < 0) return BAD_DATA(error, "it overlaps another array");
    Stored stored = {
        body.data + begin, encoding_named(dtype), {.axes = (int)json_array_size(shape)}, false};
    if (stored.encoding.size == 0) return BAD_DATA(error, "its type %.20s is not supported", dtype);
    for (int axis = 0; axis < stored.shape.axes; axis++)
        stored.shape.extent[axis] = json_integer_value(json_array_get(shape, (size_t)axis));
    TRY(stored_check(&stored, end - begin, error));
    tensors->items[tensors->count++] =
        (Tensor){arena_print(arena, "%s", name), stored.shape, NULL, stored.encoding, stored.data};
    return arena_check(arena, error);
}

static planted_status read_header(json_t *header, Bytes body, const char *metadata_keys,
                                  Tensors *tensors, Arena *arena, planted_error *error) {
    if (!json_is_object(header)) return BAD_DATA(error, "its header is not valid JSON");
    if (json_object_size(header) > TENSORS_MAX)
        return BAD_DATA(error, "it holds more than %d arrays", TENSORS_MAX);
    *tensors = (Tensors){.items = NEW(arena, Tensor, (int64_t)json_object_size(header))};
    TRY(arena_check(arena, error));
    const char *name = NULL;
    json_t *entry = NULL;
    int64_t unclaimed = body.size;
    json_object_foreach (header, name, entry) {
        if (!text_is(name, "__metadata__"))
            TRY(error_context(read_entry(name, entry, body, &unclaimed, tensors, arena, error),
                              error, name));
    }
    json_object_foreach (json_object_get(header, "__metadata__"), name, entry) {
        if (!json_is_string(entry) || text_choice(metadata_keys, name) < 0) continue;
        tensors->metadata[tensors->metadata_count++] = (Metadata){
            arena_print(arena, "%s", name), arena_print(arena, "%s", json_string_value(entry))};
    }
    return arena_check(arena, error);
}

/* The header's length is below 2^32, and it is a JSON object. */
static bool has_signature(Bytes bytes) {
    return bytes.size > LENGTH_SIZE && memcmp(bytes.data + LENGTH_SIZE / 2, "\0\0\0\0{", 5) == 0;
}

planted_status safetensors_view(Bytes bytes, const char *metadata_keys, Tensors *tensors,
                                Arena *arena, planted_error *error) {
    if (bytes.size <= LENGTH_SIZE || bytes.data[LENGTH_SIZE] != '{')
        return BAD_DATA(error, "it is not a safetensors file");
    double length = decode_number(bytes.data, (Encoding){STORED_UNSIGNED, LENGTH_SIZE, false});
    if (length > HEADER_MAX)
        return BAD_DATA(error, "its header passes the limit of %d MB", HEADER_MAX >> 20);
    int64_t start = LENGTH_SIZE + (int64_t)length;
    if (start > bytes.size) return BAD_DATA(error, "it is truncated inside its header");
    json_t *header = json_loadb((const char *)bytes.data + LENGTH_SIZE, (size_t)length,
                                JSON_REJECT_DUPLICATES, NULL);
    planted_status status = read_header(header, (Bytes){bytes.data + start, bytes.size - start},
                                        metadata_keys, tensors, arena, error);
    json_decref(header);
    return status;
}

/* Weights in bytes are quantised, and mean nothing without their scales. */
static planted_status decode_weights(Tensors *tensors, Arena *arena, planted_error *error) {
    const int count = tensors->count;
    for (tensors->count = 0; tensors->count < count;) {
        const Tensor view = tensors->items[tensors->count];
        if (view.encoding.size == 1)
            return BAD_DATA(error, "%s: its type U8 is not supported", view.name);
        TRY(tensors_add(tensors, view.name, &(Stored){view.bytes, view.encoding, view.shape, false},
                        arena, error));
    }
    return PLANTED_OK;
}

static planted_status read_prior(const Source *source, planted_prior *prior, Arena *scratch,
                                 planted_error *error) {
    Tensors tensors;
    TRY(safetensors_view(source->bytes, PRIOR_METADATA_KEYS "|planted_recovery", &tensors, scratch,
                         error));
    if (tensors_metadata(&tensors, "planted_recovery"))
        return BAD_DATA(error, "it is a saved recovery, not a prior");
    TRY(decode_weights(&tensors, scratch, error));
    return prior_from_tensors(source, &tensors, prior, scratch, error);
}

const Format safetensors_format = {.info.name = ".safetensors",
                                   .info.endings = ".safetensors",
                                   .has_signature = has_signature,
                                   READS_PRIOR(read_prior)};

static Encoding encoding_of(const Tensor *tensor) {
    return tensor->encoding.size ? tensor->encoding : encoding_named("F32");
}

/* NULL if memory runs out. */
static char *header_text(const Tensors *tensors) {
    json_t *header = json_pack("{s:{}}", "__metadata__");
    int failures = 0;
    for (const Metadata *m = tensors->metadata; m < tensors->metadata + tensors->metadata_count;
         m++)
        failures |= json_object_set_new(json_object_get(header, "__metadata__"), m->key,
                                        json_string(m->value));
    json_int_t begin = 0;
    for (const Tensor *tensor = tensors->items; tensor < tensors->items + tensors->count;
         tensor++) {
        json_t *shape = json_array();
        for (int axis = 0; axis < tensor->shape.axes; axis++)
            failures |= json_array_append_new(shape, json_integer(tensor->shape.extent[axis]));
        json_int_t end = begin + encoding_of(tensor).size * shape_size(&tensor->shape);
        failures |= json_object_set_new(header, tensor->name,
                                        json_pack("{s:s, s:o, s:[II]}", "dtype",
                                                  encoding_name(encoding_of(tensor)), "shape",
                                                  shape, "data_offsets", begin, end));
        begin = end;
    }
    char *text = failures ? NULL : json_dumps(header, JSON_COMPACT);
    json_decref(header);
    return text;
}

typedef struct {
    const char *header;
    const Tensors *tensors;
} Content;

static void write_safetensors(FILE *file, const void *content) {
    const char *header = ((const Content *)content)->header;
    const Tensors *tensors = ((const Content *)content)->tensors;
    int64_t length = round_up((int64_t)strlen(header), LENGTH_SIZE);
    fwrite(&length, sizeof length, 1, file);
    fprintf(file, "%-*s", (int)length, header);
    for (const Tensor *t = tensors->items; t < tensors->items + tensors->count; t++)
        if (shape_size(&t->shape) > 0)
            fwrite(t->values ? (const void *)t->values : t->bytes, (size_t)encoding_of(t).size,
                   (size_t)shape_size(&t->shape), file);
}

planted_status safetensors_write(const Tensors *tensors, Destination destination,
                                 planted_error *error) {
    char *header = header_text(tensors);
    if (!header) return NO_MEMORY(error);
    planted_status status =
        destination_write(destination, write_safetensors, &(Content){header, tensors}, error);
    free(header);
    return status;
}
