/* ONNX decoders. */
#ifndef PLANTED_FORMATS_ONNX_ONNX_H
#define PLANTED_FORMATS_ONNX_ONNX_H

#include "base/file.h"
#include "prior/prior.h"

/* `path` is where the bytes came from; external data is sought in the same folder. */
planted_status onnx_read(const char *path, Bytes bytes, planted_prior *prior, Arena *scratch,
                         planted_error *error);

#endif
