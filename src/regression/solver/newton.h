/* Gauss-Newton on the unit sphere, with the curve refitted at each direction: the variable
 * projection of Golub and Pereyra (1973).
 *
 * J is the Jacobian of the curve's values in the direction, B the curve's basis, W the family's
 * weights, and H = B'WB plus the penalty. */
#ifndef PLANTED_REGRESSION_SOLVER_NEWTON_H
#define PLANTED_REGRESSION_SOLVER_NEWTON_H

#include "regression/data/sample.h"
#include "regression/solver/smoother.h"

typedef struct {
    double *direction; /* a unit vector among the sample's components */
    Smooth smooth;
    double ridge; /* the objective adds rows * ridge * |standardised coefficients|^2 */
} Candidate;

/* Workspace for one sample. */
typedef struct {
    const Sample *sample;
    float *index;           /* of the latest direction tried */
    const float *projected; /* the components that it came from */
    float *direction_f32, *tile, *sums;
    /* These three adjoin, in this order. */
    double *information; /* J'WJ - J'WB H^-1 B'WJ, not yet restricted to the sphere */
    double *gradient;    /* J'score: that of the log-likelihood, which is minus half the deviance */
    double *coupling;    /* L^-1 B'WJ, for H = L L' */
    double *system, *step;
} Newton;

planted_status newton_create(const Sample *sample, Newton *newton);

/* Sets `index` to each row's projection on the direction. */
void newton_project(Newton *newton, const double *direction);

/* Fits the curve at the candidate's direction, and leaves `index` there. */
void newton_fit_curve(Newton *newton, Candidate *candidate, bool tune);

/* These trade time for precision, so each caller's are budgets. */
typedef struct {
    int max_steps;
    double tolerance; /* stop once a step lowers the objective by less than this share */
    bool tune;        /* choose the spline's penalty along the way */
} NewtonControl;

/* Fits the candidate's curve, improves its direction, and leaves `index` at the result. */
void newton_descend(Newton *newton, Candidate *candidate, NewtonControl control);

/* Sets `information`, `gradient` and `coupling`, for a candidate whose curve was just fitted. */
void newton_linearise(Newton *newton, const Candidate *candidate);

/* Leaves in `system` the Cholesky factor of the penalised information on the sphere's tangent
 * space. To make that invertible, the direction itself is given the mean eigenvalue, which is
 * returned. Returns 0 if the matrix is still singular. */
double newton_factor(Newton *newton, const Candidate *candidate, double damping);

/* The direction's effective number of parameters, which a ridge lowers. */
double newton_freedom(Newton *newton, const Candidate *candidate);

#endif
