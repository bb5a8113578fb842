/* Gauss-Newton on the sphere, with the curve projected out (variable projection). */
#ifndef PLANTED_REGRESSION_NEWTON_H
#define PLANTED_REGRESSION_NEWTON_H

#include "regression/data/sample.h"

typedef struct {
    double *direction; /* a unit vector among the sample's components */
    Smooth smooth;
    double ridge; /* the penalty is rows * ridge * |standardised coefficients|^2 */
} Candidate;

/* Workspace for one sample. */
typedef struct {
    const Sample *sample;
    float *index;           /* of the latest direction tried */
    const float *projected; /* the components that it came from */
    float *direction_f32, *tile, *sums;
    double *information,
        *gradient;    /* A = J'J - J'B H^-1 B'J and J'residual, before any projection */
    double *coupling; /* L^-1 B'J, for H = L L' */
    double *system, *step;
} Newton;

planted_status newton_create(const Sample *sample, Newton *newton);

void newton_project(Newton *newton, const double *direction);

/* Fits the curve at the candidate's direction, and leaves `index` there. */
void newton_fit_curve(Newton *newton, Candidate *candidate, bool tune);

typedef struct {
    int max_steps;
    double tolerance; /* on the objective's relative gain */
    bool tune;        /* the penalty, along the way */
} NewtonControl;

/* Places the candidate, improves it, and leaves `index` at the result. */
void newton_descend(Newton *newton, Candidate *candidate, NewtonControl control);

/* Sets `curvature`, `pull` and `coupling` at a placed candidate. */
void newton_linearise(Newton *newton, const Candidate *candidate);

/* Leaves in `system` the Cholesky factor of the penalised curvature on the tangent space, with the
 * direction itself given a typical eigenvalue, which is returned. 0 if that is singular. */
double newton_factor(Newton *newton, const Candidate *candidate, double damping);

/* The direction's effective number of parameters, which a ridge lowers. */
double newton_freedom(Newton *newton, const Candidate *candidate);

static inline int segments_for(int64_t rows) {
    return (int)larger(8, smaller(rows / 20, SEGMENTS_MAX));
}

#endif
