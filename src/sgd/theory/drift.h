/* The drift that counts SGD's own noise (Ben Arous, Gheissari and Jagannath). With m the overlap,
 * s = sqrt(1 - m^2), and b a sample's coordinate along the rest of theta*,
 *
 *   dm/dt = step D(m) - step^2 m V(m) / 2;  D = -s E[g b];  V = E[g^2 r2] / batch
 *
 * Both means come from quadrature at some twenty angles asin(m), in which they are smooth even for
 * a link with kinks, and are interpolated between them. */
#ifndef PLANTED_SGD_THEORY_DRIFT_H
#define PLANTED_SGD_THEORY_DRIFT_H

#include "base/job.h"
#include "sgd/rule.h"

/* On each side of zero. 10^12 dimensions take 67. */
enum { DRIFT_ANGLES_MAX = 72 };

typedef struct {
    bool exists;
    bool takes_gaussian; /* in place of tails so heavy that V is infinite */
    double dim;
    /* D is positive between these overlaps, on the last such stretch that begins below 0.99. With
     * no such stretch, both are 1. */
    double edge, top;

    int first, last; /* the angles that are filled in; zero is number DRIFT_ANGLES_MAX */
    double angles[2 * DRIFT_ANGLES_MAX], gains[2 * DRIFT_ANGLES_MAX], noises[2 * DRIFT_ANGLES_MAX];
} Drift;

/* For a spherically symmetric law, and for the Gaussian in place of any other. `spike` adds to the
 * variance along theta*. Negative overlaps are left out, unless they are wanted or D leads there.
 */
planted_status drift_create(const Job *job, const Rule *rule, const Law *law, double spike,
                            bool both_sides, Drift *drift);

typedef struct {
    double gain, noise; /* D and V */
} DriftTerms;

DriftTerms drift_at(const Drift *drift, double overlap);

/* dm/dt, over the step. */
static inline double drift_net(const Drift *drift, double step, double overlap) {
    const DriftTerms terms = drift_at(drift, overlap);
    return terms.gain - step * overlap * terms.noise / 2;
}

/* Where a run at this step settles: the next zero of dm/dt in the direction that it points. */
double drift_plateau(const Drift *drift, double step, double start);

#endif
