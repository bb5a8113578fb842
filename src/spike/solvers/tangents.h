/* The error of the best point in G's range, where the noise is low enough for G to be linear. */
#ifndef PLANTED_SPIKE_SOLVERS_TANGENTS_H
#define PLANTED_SPIKE_SOLVERS_TANGENTS_H

#include "spike/solvers/solution.h"

/* What a power step from a unit direction u adds to it: M u / u'Mu - u. */
typedef struct {
    float *step;
    double noise;  /* the energy that noise gives the step */
    double missed; /* its energy beyond that, which is a part of the spike that u lacks */
} Residual;

planted_status measure_residual(const Problem *problem, const Solution *solution,
                                Residual *residual);

/* Predicts the solution's error, and moves it towards any part of the spike that it missed. */
planted_status add_tangent_errors(const Problem *problem, const Residual *residual,
                                  Solution *solution);

#endif
