/* Gegenbauer polynomials P_j for the sphere in d dimensions, scaled so that P_j(1) = 1. */
#ifndef PLANTED_SPECIAL_GEGENBAUER_H
#define PLANTED_SPECIAL_GEGENBAUER_H

/* P_0, ..., P_degree at t, and their derivatives. */
void gegenbauer_all(int degree, double dim, double t, double *values, double *slopes);

enum { GEGENBAUER_DEGREE_MAX = 64 };

double gegenbauer_largest_root(int degree, double dim);

/* Minus the least value of P_degree on [0, 1]. */
double gegenbauer_dip(int degree, double dim);

/* The chance that one coordinate of a uniform unit vector is at least `overlap` >= 0. */
double overlap_tail(double overlap, double dim);

#endif
