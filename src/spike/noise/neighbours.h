/* The nearest earlier neighbours of a place in a curve, an image or a volume. */
#ifndef PLANTED_SPIKE_NOISE_NEIGHBOURS_H
#define PLANTED_SPIKE_NOISE_NEIGHBOURS_H

#include "base/shape.h"
#include "linalg/whitener.h"

/* A curve needs many, to tell mains hum from the frequencies beside it. An image, or a place beside
 * a constant column, gets only the nearest: one for each bit of a word. */
enum { NEIGHBOURS_MAX = BANDS_MAX - 1, NEAREST = 32 };

/* From the nearest on. */
typedef struct {
    Shape shape;
    int count, capacity;
    int steps[NEIGHBOURS_MAX][AXES_MAX]; /* back along each axis */
    int64_t lags[NEIGHBOURS_MAX];        /* the same, in the flat array */
} Neighbours;

/* Up to `capacity` of them. */
Neighbours neighbours_of(const Shape *shape, int capacity);

/* The neighbours of one place that exist and are active. A place that is not active has none. */
typedef struct {
    int unbroken;     /* how many it has, from the nearest on, before one is lacking */
    uint32_t nearest; /* a bit for each */
} Available;

void find_available(const Neighbours *all, const float *active, Available *places);

#endif
