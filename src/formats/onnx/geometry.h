/* Where the windows of a convolution or a pool lie. */
#ifndef PLANTED_FORMATS_ONNX_GEOMETRY_H
#define PLANTED_FORMATS_ONNX_GEOMETRY_H

#include "formats/onnx/importer.h"

#define AUTO_PADS(X) \
    X(NOT_SET, "NOTSET") X(VALID, "VALID") X(SAME_UPPER, "SAME_UPPER") X(SAME_LOWER, "SAME_LOWER")
typedef enum { AUTO_PADS(AS_CONSTANT) } AutoPad;

typedef struct {
    Integers strides, dilations, pads, output_padding, output_shape;
    AutoPad auto_pad;
    bool rounds_up; /* a last window may hang over the end */
    int axes;
} Geometry;

/* Reads the attributes, for a geometry whose `axes` are set. */
planted_status read_geometry(const Importer *importer, Geometry *g);

/* Spatial axis number `i`, of this extent in the input. */
planted_status plan_axis(const Importer *importer, const Geometry *g, int i, bool transposed,
                         int64_t extent, int64_t taps, ConvolutionAxis *axis);

#endif
