/* The two means behind the drift of an update rule, by quadrature over a sample's coordinate a
 * along theta, its coordinate b along the rest of theta*, its other energy q, and its label's
 * noise. */
#ifndef PLANTED_SGD_THEORY_STEP_MOMENTS_H
#define PLANTED_SGD_THEORY_STEP_MOMENTS_H

#include "base/job.h"
#include "sgd/rule.h"

typedef struct {
    const Rule *rule;
    double dim, spike;
    Panels along, across;
    Cuts teacher_cuts, all_cuts;
    double error;   /* as a share of the mean of |g b| */
    bool is_smooth; /* then these nodes serve at every angle, in place of the panels */
    Nodes along_nodes, across_nodes;
} StepQuadrature;

/* False if g has no variance under this marginal. */
bool step_quadrature_init(const Rule *rule, Marginal marginal, double dim, double spike,
                          StepQuadrature *quadrature);

typedef struct {
    double gain, error;  /* -E[g b], and the size below which its sign means nothing */
    double across, rest; /* E[g^2 b^2] and E[g^2 q], whose sum is E[g^2 r2] */
} StepMoments;

/* At the overlaps sin(angle). */
planted_status step_moments(const Job *job, const StepQuadrature *quadrature, const double *angles,
                            int count, StepMoments *moments);

#endif
