/* How likely a prior finds any noisy signal in the span of a few rows. The rows are projected once,
 * and after that a signal costs nothing that grows with its length. */
#ifndef PLANTED_PRIOR_SPAN_H
#define PLANTED_PRIOR_SPAN_H

#include "prior/bank.h"

/* The bank's prior as a mixture of whitened signals: its own, or one fitted to a network's draws.
 */
planted_status bank_mixture(const Job *job, const Bank *bank, Mixture *mixture);

typedef struct {
    const Mixture *mixture;
    int count;
    double live;        /* coordinates that carry information */
    double *gram;       /* of the rows */
    float *projections; /* of each row: on every factor, and then on every mean */
    float *offsets;     /* of each mean, on its own factors */
    float *mean_energies;
} Span;

/* The rows hold standard normal noise. */
planted_status span_create(const Job *job, const Bank *bank, const Mixture *mixture, Rows rows,
                           Span *span);

/* The floats that `span_deviance` needs for its work. */
int64_t span_work_size(const Span *span);

/* Minus twice the log density of the rows' sum with these weights, whose squares add up to 1. The
 * signal's amplitude is taken to be what its energy shows. */
double span_deviance(const Span *span, const double *weights, float *work);

#endif
