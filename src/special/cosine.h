/* The orthonormal discrete cosine transform (type II) along every axis of an array. */
#ifndef PLANTED_SPECIAL_COSINE_H
#define PLANTED_SPECIAL_COSINE_H

#include "base/arena.h"
#include "base/shape.h"

typedef enum { TO_COSINES, FROM_COSINES } CosineWay;

/* Transforms `count` contiguous arrays of this shape, in place. */
planted_status cosine_transform(const Shape *shape, CosineWay way, float *arrays, int64_t count,
                                Arena *scratch, planted_error *error);

#endif
