/* Penalised Gauss-Newton in all of a sum's parameters at once, with its penalties tuned on the way.
 */
#ifndef PLANTED_REGRESSION_PURSUIT_DESCENT_H
#define PLANTED_REGRESSION_PURSUIT_DESCENT_H

#include "regression/pursuit/sum.h"

typedef struct {
    int held_steps; /* so many first steps fit the curves alone, under the penalties as they are */
    int max_steps;
    double tolerance; /* a step that gains less than this many dispersions ends the fit */
} DescentControl;

planted_status sum_descend(Sum *sum, DescentControl control);

/* Writes the penalised information, made stiff in the ways of moving that change nothing. */
planted_status sum_information(const Sum *sum, double *matrix);

#endif
