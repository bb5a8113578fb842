/* Named float32 arrays with text metadata, as .npz and .safetensors files hold them. */
#ifndef PLANTED_FORMATS_TENSORS_H
#define PLANTED_FORMATS_TENSORS_H

#include "formats/encoding.h"

enum { TENSORS_MAX = 4096, METADATA_MAX = 16 };

typedef struct {
    const char *name;
    Shape shape;
    const float *values;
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

/* Both give NULL for what is absent. */
const Tensor *tensors_find(const Tensors *tensors, const char *name);
const char *tensors_metadata(const Tensors *tensors, const char *key);

#endif
