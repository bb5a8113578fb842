/* Leading directions of a set of rows. */
#ifndef PLANTED_LINALG_SUBSPACE_H
#define PLANTED_LINALG_SUBSPACE_H

#include "base/arena.h"
#include "kernels/kernels.h"

/* Gram-Schmidt on contiguous rows. A row that the earlier ones already span becomes zero. */
planted_status orthonormalise(float *rows, int64_t count, int64_t length, Arena *scratch,
                              planted_error *error);

/* Uncentred PCA: the top `rank` eigenpairs of X'X / n, where X has the n given rows. It uses
 * subspace iteration, started from sums of the rows. Directions beyond the rank of X are zero. */
planted_status principal_directions(Rows rows, int64_t rank, float *directions, double *eigenvalues,
                                    Arena *scratch, planted_error *error);

/* Replaces the contiguous rows of X by the leading unit eigenvectors of X'X, and gives their
 * eigenvalues. Rows beyond the rank of X become zero. */
planted_status diagonalise_rows(float *rows, int64_t count, int64_t length, double *eigenvalues,
                                Arena *scratch, planted_error *error);

#endif
