/* The small subspaces in which a faint spike is sought, and the matrix within each. */
#ifndef PLANTED_SPIKE_STRUCTURE_SUBSPACES_H
#define PLANTED_SPIKE_STRUCTURE_SUBSPACES_H

#include "spike/structure/candidates.h"

/* The first so many vectors of a basis are tried. A threshold grows only as the fourth root of the
 * size, so a spike between two of them loses little. */
static const int nested_sizes[] = {4, 12, 40, 128};
enum { SIZE_COUNT = COUNT_OF(nested_sizes) };

/* The search's matrix, less the outer products of `count` rows. */
typedef struct {
    const Job *job;
    const CandidateSearch *search;
    float *deflations;
    int count;
} Deflated;

/* An orthonormal basis, and the deflated matrix in it. */
typedef struct {
    int size;
    const float *basis;
    float *matrix;
    int deflated; /* the rows that have been taken out */
} Subspace;

/* Each leaves the size at 0 if the matrix is too small. */
planted_status smooth_subspace(const Deflated *whole, Subspace *subspace);
planted_status likely_subspace(const Deflated *whole, Subspace *subspace);
planted_status loud_subspace(const Deflated *whole, Subspace *subspace);

/* Takes out the rows that are new since the last call. */
void subspace_catch_up(const Deflated *whole, Subspace *subspace);

/* Writes the matrix of the loud columns, as it is to be tested. */
void forget_diagonal(const Deflated *whole, const Subspace *subspace, float *matrix);

/* Of a small symmetric matrix. */
planted_status top_eigenpair(const Deflated *whole, Rows matrix, double *value, float *vector);

#endif
