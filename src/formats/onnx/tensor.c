/* ONNX tensors, stored in the model or as external data: in a file beside it, or from the caller.
 */
#include "formats/onnx/importer.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

static const Encoding encodings[] = {
    [ONNX_FLOAT] = {STORED_FLOAT, 4, false},   [ONNX_UINT8] = {STORED_UNSIGNED, 1, false},
    [ONNX_INT8] = {STORED_SIGNED, 1, false},   [ONNX_INT16] = {STORED_SIGNED, 2, false},
    [ONNX_INT32] = {STORED_SIGNED, 4, false},  [ONNX_INT64] = {STORED_SIGNED, 8, false},
    [ONNX_BOOL] = {STORED_UNSIGNED, 1, false}, [ONNX_FLOAT16] = {STORED_FLOAT, 2, false},
    [ONNX_DOUBLE] = {STORED_FLOAT, 8, false},  [ONNX_BFLOAT16] = {STORED_BFLOAT, 2, false},
};

static planted_status decode(Importer *importer, const Stored *stored, int64_t available,
                             Value *out) {
    TRY(stored_check(stored, available, importer->error));
    for (int i = 0; i < ALLOWANCE_COUNT; i++)
        importer->left[i] += ALLOWANCE_PER_WEIGHT * shape_size(&stored->shape);
    bool integral =
        stored->encoding.kind == STORED_SIGNED || stored->encoding.kind == STORED_UNSIGNED;
    TRY(new_constant(importer, stored->shape, integral, out));
    stored_decode(stored, PLANTED_FLOAT64, out->numbers);
    return PLANTED_OK;
}

static const char *setting(const Onnx__Tensor *tensor, const char *key, const char *otherwise) {
    for (size_t i = 0; i < tensor->n_external; i++)
        if (text_is(tensor->external[i]->key, key) && tensor->external[i]->value)
            return tensor->external[i]->value;
    return otherwise;
}

/* Resolves links first, so that neither a path nor a link leads out of the model's folder. */
static planted_status locate(Importer *importer, const char *location, char *resolved) {
    char folder[PATH_MAX], *model = arena_print(importer->scratch, "%s", importer->source->path);
    const char *joined = model && realpath(dirname(model), folder)
                             ? arena_print(importer->scratch, "%s/%s", folder, location)
                             : NULL;
    TRY(arena_check(importer->scratch, importer->error));
    if (!joined || !realpath(joined, resolved))
        return FAIL(importer->error, PLANTED_IO_FAILED,
                    "this file of weights must stand beside the model, and is missing");
    size_t length = text_is(folder, "/") ? 0 : strlen(folder);
    if (strncmp(resolved, folder, length) != 0 || resolved[length] != '/')
        return REFUSE(importer, "external data must stay inside the model's folder");
    return PLANTED_OK;
}

static planted_status note_sidecar(Importer *importer, const char *name) {
    Sidecar **slot = importer->sidecars;
    while (*slot && !text_is((*slot)->name, name))
        slot = &(*slot)->next;
    if (!*slot)
        *slot = CLONE(importer->kept, Sidecar,
                      &(Sidecar){.name = arena_print(importer->kept, "%s", name)}, 1);
    return arena_check(importer->kept, importer->error);
}

static planted_status map_external(Importer *importer, const char *location, Bytes *file) {
    char path[PATH_MAX];
    TRY(locate(importer, location, path));
    return file_map(path, file, importer->error);
}

static planted_status find_external(const Importer *importer, const char *location, Bytes *file) {
    const Source *source = importer->source;
    for (int i = 0; i < source->external_count; i++)
        if (text_is(location, source->external[i].name))
            return buffer_borrow(source->external[i].data, source->external[i].size, file,
                                 importer->error);
    return REFUSE(importer, "the model keeps weights in this file, whose bytes were not given");
}

static planted_status decode_external(Importer *importer, const Onnx__Tensor *tensor, Stored stored,
                                      Value *out) {
    const char *location = setting(tensor, "location", "");
    const bool on_disk = importer->source->path != NULL;
    Bytes file;
    TRY(note_sidecar(importer, location));
    TRY(on_disk ? map_external(importer, location, &file)
                : find_external(importer, location, &file));
    int64_t offset =
        smaller(file.size, larger(0, strtoll(setting(tensor, "offset", "0"), NULL, 10)));
    stored.data = file.data + offset;
    planted_status status = decode(importer, &stored, file.size - offset, out);
    if (on_disk) file_unmap(&file);
    return status;
}

/* Narrow types, 16-bit floats included, are listed in the low bytes of 32-bit integers. */
static planted_status decode_widened(Importer *importer, const Onnx__Tensor *tensor, Stored stored,
                                     Value *out) {
    size_t size = (size_t)smaller(sizeof(int32_t), stored.encoding.size);
    unsigned char *bytes = arena_take(importer->scratch, (int64_t)tensor->n_int32s, size);
    if (!bytes) return NO_MEMORY(importer->error);
    for (size_t i = 0; i < tensor->n_int32s; i++)
        memcpy(bytes + i * size, &tensor->int32s[i], size);
    stored.data = bytes;
    return decode(importer, &stored, (int64_t)(tensor->n_int32s * size), out);
}

planted_status onnx_tensor(Importer *importer, const Onnx__Tensor *tensor, Value *out) {
    if (tensor->type < 0 || tensor->type >= COUNT_OF(encodings) ||
        encodings[tensor->type].size == 0 || tensor->n_extents > AXES_MAX)
        return REFUSE(importer, "tensor '%s' has an unsupported type (%d) or more than %d axes",
                      tensor->name ? tensor->name : "", tensor->type, AXES_MAX);
    Stored stored = {.encoding = encodings[tensor->type],
                     .shape = {.axes = (int)tensor->n_extents}};
    for (int axis = 0; axis < stored.shape.axes; axis++)
        stored.shape.extent[axis] = tensor->extents[axis];
    if (tensor->n_external > 0)
        return error_context(decode_external(importer, tensor, stored, out), importer->error,
                             setting(tensor, "location", ""));
    if (tensor->n_int32s > 0) return decode_widened(importer, tensor, stored, out);
    Bytes bytes = {tensor->raw.data, (int64_t)tensor->raw.len};
    if (tensor->n_floats > 0)
        bytes = (Bytes){(const unsigned char *)tensor->floats,
                        (int64_t)(tensor->n_floats * sizeof(float))};
    if (tensor->n_doubles > 0)
        bytes = (Bytes){(const unsigned char *)tensor->doubles,
                        (int64_t)(tensor->n_doubles * sizeof(double))};
    if (tensor->n_int64s > 0)
        bytes = (Bytes){(const unsigned char *)tensor->int64s,
                        (int64_t)(tensor->n_int64s * sizeof(int64_t))};
    stored.data = bytes.data;
    return decode(importer, &stored, bytes.size, out);
}
