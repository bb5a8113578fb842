/* The law of one coordinate of a spherically symmetric input, scaled to variance 1.
 *
 * One family covers them all: the density is proportional to (1 - t^2/D)^((D - 3)/2). The sphere in
 * d dimensions has D = d, the ball D = d + 2, the Gaussian D = infinity, and Student's law with v
 * degrees of freedom D = 2 - v. */
#ifndef PLANTED_SPECIAL_MARGINAL_H
#define PLANTED_SPECIAL_MARGINAL_H

#include "special/quadrature.h"

typedef struct {
    double dim; /* D */
} Marginal;

/* The orthonormal polynomials obey t p[j] = b[j + 1] p[j + 1] + b[j] p[j - 1]; this is b[j]. */
double marginal_recurrence(Marginal law, int j);

/* The highest degree, up to `wanted`, at which the law has an orthonormal polynomial. */
int marginal_degree(Marginal law, int wanted);

/* p[0], ..., p[degree] at t. */
void marginal_polynomials(Marginal law, int degree, double t, double *values);

/* Integrals run over an angle u, with t = sqrt(D) sin u or sqrt(-D) sinh u: the density then has no
 * singular ends, and heavy tails decay exponentially. This gives t, and u's density up to a factor.
 */
double marginal_point(Marginal law, double u, double *weight);
double marginal_angle(Marginal law, double t);

/* The angle at which that density has fallen as a Gaussian's has at `reach` standard deviations. */
enum { MARGINAL_REACH_MAX = 20 };
double marginal_end(Marginal law, double reach);

/* Expectations of fewer than INTEGRANDS_MAX functions. False if one does not exist. */
bool marginal_expect(Marginal law, Integrands functions, const void *context, int count,
                     double *means);

#endif
