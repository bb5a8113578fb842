/* Spikes one after another: what is left of a matrix once some have been taken out. A "value" is an
 * eigenvalue of the covariance, or of the Wigner matrix. */
#ifndef PLANTED_SPIKE_THEORY_DEFLATION_H
#define PLANTED_SPIKE_THEORY_DEFLATION_H

#include "spike/theory/spiked_matrix.h"

/* The eigenvalue of M that belongs to a value. */
static inline double excess_of(Regime regime, double value) {
    return value - (regime.model == MODEL_WISHART ? regime.noise * regime.noise : 0);
}

/* The size of the noise's own values: its variance, or a Wigner matrix's level. */
static inline double noise_scale(Regime regime) {
    return regime.model == MODEL_WISHART ? regime.noise * regime.noise : regime.noise;
}

/* The regime of the same noise within a subspace of this size. */
Regime regime_within(Regime regime, double size);

/* An eigenvalue of M, with the noise that it is to be judged against. */
typedef struct {
    Regime regime;
    double excess;
} Eigenvalue;

/* The top value of a subspace, once the scores of `removed` spikes are projected out of the
 * samples. Each takes a degree of freedom. */
Eigenvalue deflated(Regime regime, double size, int removed, double value);

/* Value number k, from 0, of the whole matrix. The vectors before it take a dimension each. */
static inline Eigenvalue later_eigenvalue(Regime regime, int k, double value) {
    return deflated(regime, regime.length - k, k, value);
}

static inline double p_value_of(Eigenvalue e) {
    return eigenvalue_p_value(e.regime, e.excess);
}

/* The noise level of a matrix that holds these spikes. `energy` is the covariance's trace, or the
 * Wigner matrix's squared norm. */
double noise_beside(Regime regime, double energy, const double *spikes, int count);

/* What is left of M along a spike after its principal component is taken out. It is positive for a
 * spike near PCA's threshold, which could then be found a second time. */
double pca_leftover(Eigenvalue e);

/* A top eigenvector is a fixed point of message passing. This is its Onsager term: the part of the
 * norm of Y v that v owes to having been fitted to the noise. */
double onsager_of_eigenvector(Eigenvalue e);

/* The squared amplitude along an estimate, at a fixed point of message passing in which the
 * denoised signal has this squared norm in units of its noise. */
double spike_along_estimate(Regime regime, double score);

#endif
