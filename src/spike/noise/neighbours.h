/* The nearest earlier neighbours of a place in a curve, an image or a volume. */
#ifndef PLANTED_SPIKE_NOISE_NEIGHBOURS_H
#define PLANTED_SPIKE_NOISE_NEIGHBOURS_H

#include "base/shape.h"
#include "linalg/whitener.h"

/* One bit of a 32-bit word for each. Along a curve, that many can cancel several hums and a drift.
 */
enum { NEIGHBOURS_MAX = BANDS_MAX - 1 };

/* From the nearest on. */
typedef struct {
    Shape shape;
    int count;
    int steps[NEIGHBOURS_MAX][AXES_MAX]; /* back along each axis */
    int64_t lags[NEIGHBOURS_MAX];        /* the same, in the flat array */
} Neighbours;

Neighbours neighbours_of(const Shape *shape);

/* Bit b of masks[j] says that place j and its neighbour b exist, and are both alive. */
void neighbour_masks(const Neighbours *neighbours, const float *alive, uint32_t *masks);

#endif
