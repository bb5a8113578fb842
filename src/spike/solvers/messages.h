/* Approximate message passing turns the matrix problem into repeated denoising of vectors. It
 * subtracts from each product the part that the previous iterate put there: the Onsager term.
 *
 * For k spikes, the rows of V, a pass gives k rows F = R V + white noise, where R is a small
 * square matrix. Under a prior from examples R is known. A learned prior takes R V itself for
 * its spikes, since they have the same span. */
#ifndef PLANTED_SPIKE_SOLVERS_MESSAGES_H
#define PLANTED_SPIKE_SOLVERS_MESSAGES_H

#include "linalg/dense.h"
#include "spike/solvers/known_products.h"
#include "spike/solvers/problem.h"

typedef struct {
    Observation *observation;
    int count;

    /* The solver sets these before each pass. */
    float *v;
    double *onsager; /* entry (l, j) is the noise's variance times the divergence of v_j in f_l */

    /* A pass sets these. */
    float *f;
    double noise_variance;
    double *mixing; /* R, if the rows of `v` were posterior means with their amplitudes */

    float *images, *previous;
    double *gram, *expected, *gains, *work;
    float *small;
    KnownProducts known;
} Messages;

planted_status messages_create(const Problem *problem, Messages *messages);

/* With `calibrated`, the rows of `v` are posterior means with their amplitudes. Otherwise their
 * sizes do not matter. */
planted_status messages_pass(Messages *messages, bool calibrated);

/* A first pass from candidates, which are already fitted to the noise. */
planted_status messages_begin_at(Messages *messages, const Candidates *candidates);

/* out = matrix times rows, for a count x count matrix or its transpose. They may not overlap. */
void messages_combine(const Messages *messages, const double *matrix, Orientation way,
                      const float *rows, float *out);

#endif
