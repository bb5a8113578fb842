/* A fit whose smoothness and ridge are chosen together, by restricted maximum likelihood (REML).
 * Both penalties are read as normal priors. The first shrinks the curve towards a line, and the
 * second the coefficients towards zero. */
#ifndef PLANTED_REGRESSION_SOLVER_REML_H
#define PLANTED_REGRESSION_SOLVER_REML_H

#include "regression/solver/dispersion.h"

typedef struct {
    Candidate candidate;
    double freedom; /* of the direction */
    Dispersion dispersion;
    bool freedom_is_bound; /* and not yet an estimate, as at a new start */
} TunedFit;

typedef struct {
    int max_steps;
    double tolerance; /* a step that gains less than this many dispersions ends the fit */
    bool tunes_ridge; /* otherwise the candidate's own is kept */
    bool is_final;    /* it ends with steps in full, so that no truncation shows in a result */
} RemlControl;

/* Starts from the fit's candidate and freedom, and leaves the workspace at the result. */
planted_status reml_fit(Newton *newton, RemlControl control, TunedFit *fit);

/* The ridge regression of the rows' scores on the components, with the ridge that REML gives it if
 * `shrinks`. It has a closed form because the components are uncorrelated. */
void reml_begin_linear(const Sample *sample, const double *scores, bool shrinks, TunedFit *fit);

#endif
