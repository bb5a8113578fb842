/* Gauss-Newton in the direction, on the unit sphere, and in the linear terms' effects. The curve is
 * refitted at each point: the variable projection of Golub and Pereyra (1973).
 *
 * J is the Jacobian of the predictor in the direction and the effects, B the curve's basis, W the
 * rows' information, and H = B'WB plus the penalty. */
#ifndef PLANTED_REGRESSION_SOLVER_NEWTON_H
#define PLANTED_REGRESSION_SOLVER_NEWTON_H

#include "regression/data/gram.h"
#include "regression/data/sample.h"
#include "regression/solver/smoother.h"

/* The predictor is a sum of terms: the curve at the index, the linear terms, and the offset. */
typedef struct {
    /* A unit vector among the index's components, and then an effect for each linear component. */
    double *direction;
    Smooth smooth;
    /* The objective adds rows x ridge x the curve's steepness x |standardised coefficients|^2. For
     * a line, that is ridge regression. */
    double ridge;
} Candidate;

static inline int64_t parameter_count(const Sample *sample) {
    return sample->x.rank + sample->linear.rank;
}

typedef struct Truncated Truncated;

/* Workspace for one sample. */
typedef struct {
    const Sample *sample;
    /* These two are for the latest parameters tried. The offsets include the linear terms. */
    float *index;
    Response response;

    bool is_projected;
    float *parameters, *linear_values;
    Stripes stripes;                 /* of a linearisation */
    float *jacobians, *tiles, *sums; /* for each of its threads */
    double *offsets;
    /* These three adjoin, in this order. */
    double *information; /* J'WJ - J'WB H^-1 B'WJ, not yet restricted to the sphere */
    double *gradient;    /* J'score: that of the log-likelihood, which is minus half the deviance */
    double *coupling;    /* L^-1 B'WJ, for H = L L' */
    double *system, *step;
    double damping;

    Truncated *truncated;  /* or NULL, and then every step is taken in full */
    bool needs_full_steps; /* as the last few of a result do */
    bool is_formed;        /* the latest linearisation set `information` and `coupling` */
} Newton;

planted_status newton_create(const Sample *sample, Newton *newton);

/* Sets `index` and `response` for these parameters. */
void newton_project(Newton *newton, const double *parameters);

static inline RowFit newton_row(const Newton *newton, const Curve *curve, int64_t row) {
    return row_fit(&newton->response, row, curve_at(curve, newton->index[row]).value);
}

/* A row's share of J'WJ and of B'WJ, if its Jacobian is `scale` times a given vector. */
static inline Scatter plan_row(const CurvePoint *point, double information, double scale) {
    const double weight = information * scale;
    Scatter plan = {.scale = (float)(weight * scale), .first = point->first};
    for (int k = 0; k < BAND; k++)
        plan.weights[k] = (float)(weight * point->basis[k]);
    return plan;
}

/* |standardised coefficients|^2 */
double squared_coefficients(const Sample *sample, const double *direction);

/* Fits the curve at the candidate's parameters, and leaves `index` there. */
void newton_fit_curve(Newton *newton, Candidate *candidate, bool tune);

/* For a candidate whose curve was just fitted. Returns the relative gain, or 0 if no step gains. A
 * step is not tried if it is predicted to gain far less than the tolerance. */
double newton_step(Newton *newton, Candidate *candidate, double tolerance);

/* These trade time for precision, so each caller's are budgets. */
typedef struct {
    int max_steps;
    double tolerance; /* stop once a step lowers the objective by less than this share */
    bool tune;        /* choose the spline's penalty along the way */
} NewtonControl;

/* Fits the candidate's curve, improves its parameters, and leaves `index` at the result. */
planted_status newton_descend(Newton *newton, Candidate *candidate, NewtonControl control);

/* Sets `information`, `gradient` and `coupling`, for a candidate whose curve was just fitted. */
void newton_linearise(Newton *newton, const Candidate *candidate);

/* Leaves in `system` the Cholesky factor of the penalised information on the sphere's tangent
 * space. To make that invertible, the direction itself is given the mean eigenvalue, which is
 * returned. Returns 0 if the matrix is still singular. */
double newton_factor(Newton *newton, const Candidate *candidate, double damping);

/* The direction's effective number of parameters under the ridge, by the latest linearisation,
 * which this uses up. */
double newton_freedom(Newton *newton, const Candidate *candidate);

/* What the direction adds to minus twice the log evidence, besides its penalty: the logarithm of
 * the determinant of its posterior precision, over that of the ridge's. The curve must be just
 * fitted.
 */
double newton_complexity(Newton *newton, const Candidate *candidate);

#endif
