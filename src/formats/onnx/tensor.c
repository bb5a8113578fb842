/* ONNX tensors, stored in the model or in a file beside it. */
#include "formats/encoding.h"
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
    importer->allowance += ALLOWANCE_PER_WEIGHT * shape_size(&stored->shape);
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
    char folder[PATH_MAX], *model = arena_print(importer->scratch, "%s", importer->path);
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

static planted_status decode_external(Importer *importer, const Onnx__Tensor *tensor, Stored stored,
                                      Value *out) {
    char path[PATH_MAX];
    Bytes file;
    TRY(locate(importer, setting(tensor, "location", ""), path));
    TRY(note_sidecar(importer, setting(tensor, "location", "")));
    TRY(file_map(path, &file, importer->error));
    int64_t offset =
        smaller(file.size, larger(0, strtoll(setting(tensor, "offset", "0"), NULL, 10)));
    stored.data = file.data + offset;
    planted_status status = decode(importer, &stored, file.size - offset, out);
    file_unmap(&file);
    return status;
}

/* Narrow types, 16-bit floats included, are listed in the low bytes of 32-bit integers. */
static planted_status decode_widened(Importer *importer, const Onnx__Tensor *tensor, Stored stored,
                                     Value *out) {
    size_t size = (size_t)smaller(4, stored.encoding.size);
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
        bytes = (Bytes){(const unsigned char *)tensor->floats, 4 * (int64_t)tensor->n_floats};
    if (tensor->n_doubles > 0)
        bytes = (Bytes){(const unsigned char *)tensor->doubles, 8 * (int64_t)tensor->n_doubles};
    if (tensor->n_int64s > 0)
        bytes = (Bytes){(const unsigned char *)tensor->int64s, 8 * (int64_t)tensor->n_int64s};
    stored.data = bytes.data;
    return decode(importer, &stored, bytes.size, out);
}
