/* safetensors: a 64-bit length, a JSON header of that length, then the arrays' bytes. */
#ifndef PLANTED_FORMATS_SAFETENSORS_H
#define PLANTED_FORMATS_SAFETENSORS_H

#include "formats/tensors.h"

/* Leaves the arrays undecoded in `bytes`, and keeps the metadata in a list such as "a|b|c". */
planted_status safetensors_view(Bytes bytes, const char *metadata_keys, Tensors *tensors,
                                Arena *arena, planted_error *error);

planted_status safetensors_write(const Tensors *tensors, Destination destination,
                                 planted_error *error);

#endif
