/* The cosine waves of a shape, in order of frequency. */
#ifndef PLANTED_SPECIAL_FREQUENCIES_H
#define PLANTED_SPECIAL_FREQUENCIES_H

#include "base/job.h"
#include "base/shape.h"

typedef struct {
    double radius; /* in half waves along the longest axis */
    int64_t place;
} Frequency;

/* Every coefficient, from the smoothest on. NULL if memory runs out. */
Frequency *sort_frequencies(Arena *arena, const Shape *shape);

/* Writes the first `count` cosine waves, one in each row. */
planted_status smoothest_directions(const Job *job, const Shape *shape, int64_t count, float *rows);

#endif
