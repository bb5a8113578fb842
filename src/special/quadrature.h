/* Adaptive quadrature of several integrands that share their evaluations. */
#ifndef PLANTED_SPECIAL_QUADRATURE_H
#define PLANTED_SPECIAL_QUADRATURE_H

#include <stdbool.h>

enum { INTEGRANDS_MAX = 72, GAUSS_NODES = 10 };

/* On [-1, 1]. */
typedef struct {
    double nodes[GAUSS_NODES], weights[GAUSS_NODES];
} GaussLegendre;

GaussLegendre gauss_legendre(void);

typedef void (*Integrands)(const void *context, double x, double *values);

/* Integrates over [low, high], cut into `pieces` and then bisected wherever a Gauss-Legendre rule
 * and its two halves disagree, so a kink anywhere costs only depth. The error allowed is 1e-13 of
 * the largest integral of a magnitude. False if an integral is not finite or does not settle. */
bool integrate(Integrands integrands, const void *context, int count, double low, double high,
               int pieces, double *integrals);

#endif
