/* Leading directions of a set of rows. */
#ifndef PLANTED_LINALG_SUBSPACE_H
#define PLANTED_LINALG_SUBSPACE_H

#include "base/arena.h"
#include "kernels/kernels.h"

/* Gram-Schmidt on contiguous rows. A row that the earlier ones already span becomes zero. */
planted_status orthonormalise(float *rows, int64_t count, int64_t length, Arena *scratch,
                              planted_error *error);

/* The top `rank` eigenpairs of the rows' mean outer product, by subspace iteration from a start
 * made of the rows themselves. Directions past the rows' own rank are zero. */
planted_status principal_directions(Rows rows, int64_t rank, float *directions, double *energies,
                                    Arena *scratch, planted_error *error);

/* Turns contiguous rows into orthonormal ones with the same sum of outer products, which is then
 * the sum of energies[i] times the outer product of row i. */
planted_status diagonalise_rows(float *rows, int64_t count, int64_t length, double *energies,
                                Arena *scratch, planted_error *error);

#endif
