/* What random matrix theory says about a spiked matrix. Eigenvalues are those of M, and a "spike"
 * is a squared amplitude |y|^2. */
#ifndef PLANTED_SPIKE_THEORY_SPIKED_MATRIX_H
#define PLANTED_SPIKE_THEORY_SPIKED_MATRIX_H

#include "spike/choices.h"

/* The sizes and the noise level that a result depends on. */
typedef struct {
    SpikeModel model;
    double length, freedom, noise;
} Regime;

/* An eigenvalue that pure noise passes about one time in a hundred. */
double noise_edge(Regime regime);

/* The chance that pure noise gives a top eigenvalue this large. */
double eigenvalue_p_value(Regime regime, double eigenvalue);

/* The spike that puts the top eigenvalue there. For an eigenvalue inside the noise it is PCA's
 * threshold (Baik, Ben Arous and Peche). */
double spike_behind(Regime regime, double eigenvalue);

/* The limit of the cosine between PCA's vector and the spike. */
double pca_cosine(Regime regime, double spike);

/* The squared error in direction that each free parameter of an efficient estimator adds. */
double error_per_parameter(Regime regime, double spike);
/* The cosine of an oracle that knows the tangent space of a generator's range at the spike. */
double range_cosine(Regime regime, double latents, double spike);

/* The standard deviation of u'Mu for a fixed unit u, under pure noise. */
double null_spread(Regime regime);

/* The log-likelihood ratio L(q) of a direction with u'Mu = q, its amplitude profiled out. Below
 * `null_spread` it continues as a line, so that a search can climb out. */
double profile_likelihood(Regime regime, double rayleigh, double *slope);

#endif
