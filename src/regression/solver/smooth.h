/* A curve with its penalties, and how well it fits. */
#ifndef PLANTED_REGRESSION_SOLVER_SMOOTH_H
#define PLANTED_REGRESSION_SOLVER_SMOOTH_H

#include "link/curve.h"

/* The objective is the deviance plus rows x (penalty x roughness + ridge x steepness). The
 * roughness is the integral of f''^2, which a line does not have, and the steepness is the mean of
 * f'^2. */
typedef struct {
    Curve curve;
    double penalty, ridge;
    int trend; /* 1 if the curve may only rise, -1 if it may only fall, and otherwise 0 */

    /* For choosing the penalty. Under least squares a dispersion of 0 is estimated with it. */
    double dispersion, direction_freedom;

    double deviance, objective; /* both infinite if there is no fit */
    double criterion;           /* minus twice the log marginal likelihood, once tuned */
    double freedom;             /* the effective number of coefficients */
    double steepness;
    Band factor; /* Cholesky's, of the penalised normal matrix */
} Smooth;

enum { LINE_FREEDOM = 2 };

#endif
