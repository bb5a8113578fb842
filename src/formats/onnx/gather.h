/* Rearranging a value's numbers: at once for a constant, and otherwise as a node of the network.
 * `out` may be the value itself. */
#ifndef PLANTED_FORMATS_ONNX_GATHER_H
#define PLANTED_FORMATS_ONNX_GATHER_H

#include "formats/onnx/importer.h"

/* NumPy's broadcasting: the shape that two shapes give together, and a value repeated to it. */
planted_status common_shape(const Importer *importer, const Shape *a, const Shape *b, Shape *out);
planted_status broadcast(Importer *importer, const Value *value, const Shape *shape, Value *out);

/* Along `axis`, entry i of the result is entry picks[i] of the value, or zero if that is -1. */
planted_status select_along(Importer *importer, const Value *value, int axis, const int64_t *picks,
                            int64_t count, Value *out);

/* Axis i of the result is axis order[i] of the value. */
planted_status transpose(Importer *importer, const Value *value, const int64_t *order, Value *out);

#endif
