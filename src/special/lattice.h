/* Quadrature for the standard normal law in several dimensions, by a rank-one lattice. It needs no
 * smoothness, and for a smooth integrand in few dimensions its error falls very quickly. */
#ifndef PLANTED_SPECIAL_LATTICE_H
#define PLANTED_SPECIAL_LATTICE_H

#include "base/arena.h"

/* Fills `prime` - 1 points, a row of `dim` for each, and their weights. The weights sum to 1, and
 * the points' first two moments are exact. */
planted_status normal_lattice(int prime, int dim, double *points, double *weights, Arena *scratch,
                              planted_error *error);

#endif
