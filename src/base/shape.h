/* The extents of a row-major array. */
#ifndef PLANTED_BASE_SHAPE_H
#define PLANTED_BASE_SHAPE_H

#include <stdbool.h>
#include <stdint.h>

enum { AXES_MAX = 8 };

typedef struct {
    int axes;
    int64_t extent[AXES_MAX];
} Shape;

/* The product of the extents from axis `first` on; -1 if one is negative or it passes 2^56. */
static inline int64_t shape_size_from(const Shape *shape, int first) {
    int64_t size = 1;
    for (int axis = first; axis < shape->axes; axis++)
        if (shape->extent[axis] < 0 || __builtin_mul_overflow(size, shape->extent[axis], &size) ||
            size > INT64_C(1) << 56)
            return -1;
    return size;
}

static inline int64_t shape_size(const Shape *shape) {
    return shape_size_from(shape, 0);
}

/* Without the axes of extent 1. One axis always stays. */
Shape shape_squeezed(const Shape *shape);

/* Reads "28x28" or "28,28". False unless every extent is positive. */
bool shape_parse(const char *text, Shape *shape);

typedef struct {
    int count, axis[2];
} SpatialAxes;

/* A signal's one axis, or an image's two: its longest first, and never its colour channels. */
SpatialAxes shape_spatial_axes(const Shape *shape);

typedef struct {
    char text[22 * AXES_MAX];
} ShapeText;

ShapeText shape_text(const Shape *shape);

#endif
