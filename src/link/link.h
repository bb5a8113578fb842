/* Link functions: built-in ones, polynomial series, and expressions in t. */
#ifndef PLANTED_LINK_LINK_H
#define PLANTED_LINK_LINK_H

#include "base/error.h"
#include "kernels/programs.h"

#define LINK_NAMES                                                                        \
    "linear, relu, abs, sign, square, tanh, sigmoid, erf, sin, cos, softplus, hermiteJ, " \
    "hermite:c0,c1,..., gegenbauerJ, or an expression in t such as t^3-3*t"

typedef LinkProgram Link;

/* `dim` matters only to the Gegenbauer links. */
planted_status link_parse(const char *text, int64_t dim, Link *link, planted_error *error);
bool link_uses_dim(const char *text);

/* The value at t, and the exact derivative if `slope` is not NULL. */
double link_at(const Link *link, double t, double *slope);

/* An expression in z1, z2, ...; `indices` gets the highest of those numbers. */
planted_status teacher_parse(const char *text, Link *link, int *indices, planted_error *error);
double teacher_at(const Link *link, const double *indices);

/* A code for the side that t takes of each kink and jump. The link is smooth while it stays. */
uint64_t link_branch(const Link *link, double t);

/* An upper bound on a polynomial's degree; infinite for any other function. */
double link_degree(const Link *link);

#endif
