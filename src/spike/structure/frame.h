/* A basis in which a signal is simple, as it looks after whitening.
 *
 * The data are f = A x + standard normal noise, where the columns of A are the whitened basis
 * vectors, each scaled to unit norm. If they are orthogonal, the scores A'f are x plus white noise,
 * and can be shrunk one by one. Otherwise the estimate is the mean-field one: the fixed point of
 * x = shrink(x + A'(f - A x)). */
#ifndef PLANTED_SPIKE_STRUCTURE_FRAME_H
#define PLANTED_SPIKE_STRUCTURE_FRAME_H

#include "base/job.h"
#include "linalg/whitener.h"
#include "special/cosine.h"

typedef struct {
    const Whitener *whitener;
    const CosinePlan *cosines; /* NULL if the basis is the entries themselves */
    bool orthogonal;
    float *precisions; /* each basis vector's squared norm after whitening */
    float *scales;     /* the inverse roots of those, or 0 */
} Frame;

planted_status frame_create(const Job *job, const Whitener *whitener, const CosinePlan *cosines,
                            Frame *frame);

/* The floats that the functions below need for their work. */
int64_t frame_work_size(const Frame *frame);

/* The signal whose coefficients are x, before whitening. */
void frame_signal(const Frame *frame, const float *x, float *signal, float *work);

/* scores = x + A'(f - A x) */
void frame_scores(const Frame *frame, const float *f, const float *x, float *scores, float *work);

/* Takes x a Newton step towards the fixed point, given its scores as they were shrunk, and the
 * slopes of that shrinkage. */
void frame_step(const Frame *frame, const float *shrunk, const float *slopes, float *x,
                float *work);

#endif
