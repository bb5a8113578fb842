/* How much the rows scatter about a fit, beside what their likelihood says. */
#ifndef PLANTED_REGRESSION_SOLVER_DISPERSION_H
#define PLANTED_REGRESSION_SOLVER_DISPERSION_H

#include "regression/solver/newton.h"

typedef struct {
    double pearson; /* the usual estimate; 1 for an unweighted 0/1 response */
    /* The larger of that and the dispersion that the curve sees, which counts each row by its
     * leverage and adds up the scores within a group. Noisy tails and clustered rows raise it, and
     * so make the curve smoother. */
    double effective;
    double information;   /* summed over the rows */
    double curve_freedom; /* when it was measured */
} Dispersion;

/* For a candidate whose curve was just fitted, and that has so many parameters besides it. */
Dispersion measure_dispersion(const Newton *newton, const Candidate *candidate, double freedom);

#endif
