/* Rotation of factors. */
#ifndef PLANTED_LINALG_ROTATION_H
#define PLANTED_LINALG_ROTATION_H

#include <stdbool.h>
#include <stdint.h>

/* Rotates those of the contiguous rows that may move among themselves, to maximise the sum of their
 * entries' fourth powers. `rotation` (count x count) becomes the matrix that does so. */
void quartimax(float *rows, int count, int64_t length, const bool *moves, double *rotation);

#endif
