/* safetensors: a 64-bit length, a JSON header of that length, then the arrays' bytes. */
#ifndef PLANTED_FORMATS_SAFETENSORS_H
#define PLANTED_FORMATS_SAFETENSORS_H

#include "formats/tensors.h"

planted_status safetensors_write(const Tensors *tensors, Destination destination,
                                 planted_error *error);

#endif
