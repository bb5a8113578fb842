/* Finds and tests spikes one after another, in white Gaussian noise.
 *
 * PCA's threshold grows with the number of dimensions, so a spike shows much sooner within a small
 * subspace that holds most of it. This tries the top eigenvector of the whole matrix and of several
 * subspaces, each against its own Tracy-Widom law, and takes the most significant. It then projects
 * that vector's scores out of the samples, and looks again. */
#ifndef PLANTED_SPIKE_STRUCTURE_CANDIDATES_H
#define PLANTED_SPIKE_STRUCTURE_CANDIDATES_H

#include "base/job.h"
#include "base/shape.h"
#include "linalg/lanczos.h"
#include "linalg/whitener.h"
#include "spike/theory/deflation.h"

/* In data without noise, float32 rounding leaves eigenvalues of up to this share of the first. */
static const double rounding_share = 1e-5;

/* The most vectors that the matrix is applied to at once. */
enum { CANDIDATE_BLOCK = 64 };

typedef enum { FROM_WHOLE, FROM_NESTED, FROM_LOUD, SOURCE_COUNT } CandidateSource;

typedef struct {
    double p_value; /* given the earlier ones, and allowing for the number of subspaces */
    double whole_p_value, subspace_p_value; /* its parts; the second is 1 if none was tried */
    CandidateSource source;
    Eigenvalue eigenvalue; /* within the subspace that gave the vector */
} Candidate;

typedef struct {
    int count;
    Candidate *each;
    float *vectors; /* of unit norm */
} Candidates;

typedef struct {
    Operator matrix; /* the whitened covariance, or the Wigner matrix */
    Regime regime;
    Spectrum leading; /* of the matrix */
    const Whitener *whitener;

    /* Each of these that is given adds subspaces to the search. */
    const Shape *shape;     /* the smoothest cosines */
    Rows likely;            /* the first of these orthonormal directions; not with a shape */
    const double *diagonal; /* the matrix's: the loudest columns */

    /* It finds at least `least`, and goes on to at most `most` while they are significant at the
     * level. Those after the first `searched` are only the whole matrix's eigenvectors. */
    int least, most, searched;
    double level;
    /* The first eigenvector may be taken on sight if it is clear, as no later spike will be tested.
     */
    bool is_lone;
    /* A subspace that is significant at the level gives the vector, however clear the whole is. */
    bool prefers_subspaces;
    /* If not NULL, it gets other starts for the first spike, should that be sparse and not clear.
     */
    Candidates *sparse_starts;
} CandidateSearch;

planted_status find_candidates(const Job *job, const CandidateSearch *search, Candidates *found);

#endif
