/* Named arrays with text metadata, as .npz and .safetensors files hold them. */
#ifndef PLANTED_FORMATS_TENSORS_H
#define PLANTED_FORMATS_TENSORS_H

#include "formats/encoding.h"

enum { TENSORS_MAX = 4096, METADATA_MAX = 16 };

typedef struct {
    const char *name;
    Shape shape;
    const float *values;
    /* Without `values`, the numbers as the file stores them. */
    Encoding encoding;
    const unsigned char *bytes;
} Tensor;

typedef struct {
    const char *key, *value;
} Metadata;

typedef struct {
    Tensor *items;
    int count;
    Metadata metadata[METADATA_MAX];
    int metadata_count;
} Tensors;

/* Decodes an array into the next of `tensors->items`. */
planted_status tensors_add(Tensors *tensors, const char *name, const Stored *stored, Arena *arena,
                           planted_error *error);

/* Refuses a file whose format has another version than the one that is known. */
planted_status tensors_check_version(const char *version, const char *known, planted_error *error);

/* Both give NULL for what is absent. */
const Tensor *tensors_find(const Tensors *tensors, const char *name);
const char *tensors_metadata(const Tensors *tensors, const char *key);

#endif
