/* The cosine transform of one line of any length, in O(n log n), by Bluestein's method. */
#ifndef PLANTED_SPECIAL_CHIRP_H
#define PLANTED_SPECIAL_CHIRP_H

#include "base/arena.h"

typedef struct ChirpCosines ChirpCosines;

/* NULL if memory runs out. */
ChirpCosines *chirp_cosines_create(Arena *arena, int64_t length);

/* The floats that `chirp_cosines` needs for its work. */
int64_t chirp_work_size(const ChirpCosines *plan);

/* In place, on numbers that lie `stride` apart. */
void chirp_cosines(const ChirpCosines *plan, bool inverse, float *line, int64_t stride,
                   float *work);

#endif
