/* Link functions: built-in ones, polynomial series, and expressions in t. */
#ifndef PLANTED_LINK_LINK_H
#define PLANTED_LINK_LINK_H

#include "base/error.h"
#include "kernels/programs.h"

#define LINK_NAMES                                                                  \
    "linear, relu, abs, square, tanh, sigmoid, erf, sin, cos, softplus, hermiteJ, " \
    "hermite:c0,c1,..., gegenbauerJ, or an expression in t such as t^3-3*t"

typedef LinkProgram Link;

/* `dim` matters only to the Gegenbauer links. */
planted_status link_parse(const char *text, int64_t dim, Link *link, planted_error *error);

/* The value at t, and the exact derivative if `slope` is not NULL. */
double link_at(const Link *link, double t, double *slope);

#endif
