/* The population loss l(m) = E (f(x . theta) - phi(x . theta*))^2 under a spherically symmetric
 * law, and its drift -(1 - m^2) l'(m). There phi is the mean label. Two expansions serve:
 *
 * - Gegenbauer: l(m) = l(1) + 2 sum beta_j (1 - P_j(m)). It keeps its relative accuracy where m is
 * tiny, but for a kinked link it converges too slowly elsewhere.
 * - Fourier, in the plane of the two directions: l(cos t) = l(1) + sum A_k (1 - cos k t). The terms
 * of a kinked link fall as k^-4, and thousands of them are cheap, at any dimension. */
#ifndef PLANTED_SGD_THEORY_POPULATION_H
#define PLANTED_SGD_THEORY_POPULATION_H

#include "base/job.h"
#include "sgd/link_profile.h"

enum { SPECTRUM_DEGREE = LINK_DEGREE_MAX, FOURIER_TERMS = 2048 };

typedef struct {
    Law law;
    bool is_matched;                       /* f is phi */
    double energy, student_energy, misfit; /* E phi^2, E f^2 and l(1) */
    double beta[SPECTRUM_DEGREE + 1];
    double fourier[FOURIER_TERMS]; /* A_k */
} Population;

/* `student` is NULL if it is the teacher. */
planted_status population_create(const Job *job, const Labels *teacher, const Link *student,
                                 const Law *law, Population *population);

double population_loss(const Population *population, double overlap);

/* `noise`, if not NULL, gets the size below which the drift's sign means nothing. */
double population_drift(const Population *population, double overlap, double *noise);

/* The largest zero of the drift in [0, 1), or 0. */
double population_basin_edge(const Population *population);

/* E[phi h_j] for the orthonormal Hermite polynomials, j <= SPECTRUM_DEGREE. */
bool hermite_coefficients(const Labels *link, double *coefficients);

#endif
