/* The assignment problem. */
#ifndef PLANTED_LINALG_ASSIGNMENT_H
#define PLANTED_LINALG_ASSIGNMENT_H

#include "base/arena.h"

/* Gives each row of a square matrix a column of its own, so that their entries have the
 * largest sum. */
planted_status best_assignment(const double *values, int size, int *chosen, Arena *scratch,
                               planted_error *error);

#endif
