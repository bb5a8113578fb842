/* Rearranging a value's numbers: at once for a constant, and otherwise as a node of the network.
 * `out` may be the value itself. */
#ifndef PLANTED_FORMATS_ONNX_GATHER_H
#define PLANTED_FORMATS_ONNX_GATHER_H

#include "formats/onnx/importer.h"

/* NumPy's broadcasting: the shape that two shapes give together, and a value repeated to it. */
planted_status common_shape(const Importer *importer, const Shape *a, const Shape *b, Shape *out);
planted_status broadcast(Importer *importer, const Value *value, const Shape *shape, Value *out);

/* The same shape, with axes of extent 1 put before it until it has so many. */
Shape with_axes(const Shape *shape, int axes);

/* Repeats each run of the value along the middle of `blocks`, which have the size of `shape`. */
planted_status repeat(Importer *importer, const Value *value, Blocks blocks, const Shape *shape,
                      Value *out);

/* Room for the `picks` below. */
planted_status new_picks(Importer *importer, int64_t count, int64_t **picks);

/* Along `axis`, entry i of the result is entry picks[i] of the value, or zero if that is -1. */
planted_status select_along(Importer *importer, const Value *value, int axis, const int64_t *picks,
                            int64_t count, Value *out);

/* Axis i of the result is axis order[i] of the value. */
planted_status transpose(Importer *importer, const Value *value, const int64_t *order, Value *out);

#endif
