/* The ranks of a list of numbers. */
#ifndef PLANTED_REGRESSION_DATA_RANKS_H
#define PLANTED_REGRESSION_DATA_RANKS_H

#include "base/arena.h"

/* Ranks from 0, with ties sharing their mean rank. NULL if memory runs out. */
double *ranks_of(Arena *arena, const double *values, int64_t count);

#endif
