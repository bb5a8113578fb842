/* The orthonormal discrete cosine transform (type II) along every axis of an array. */
#ifndef PLANTED_SPECIAL_COSINE_H
#define PLANTED_SPECIAL_COSINE_H

#include "base/arena.h"
#include "base/shape.h"

typedef enum { TO_COSINES, FROM_COSINES } CosineWay;

/* The tables for one shape. Threads may share a plan. */
typedef struct CosinePlan CosinePlan;

/* `arrays` is about how many will be transformed, which decides the method. NULL if memory runs
 * out. */
CosinePlan *cosine_plan(Arena *arena, const Shape *shape, int64_t arrays);

/* The floats that `cosine_apply` needs for its work on `count` arrays. */
int64_t cosine_work_size(const CosinePlan *plan, int64_t count);

/* Transforms `count` contiguous arrays, in place. */
void cosine_apply(const CosinePlan *plan, CosineWay way, float *arrays, int64_t count, float *work);

/* The same, with a plan of its own. */
planted_status cosine_transform(const Shape *shape, CosineWay way, float *arrays, int64_t count,
                                Arena *scratch, planted_error *error);

#endif
