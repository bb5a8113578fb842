/* What a finished ensemble shows. */
#ifndef PLANTED_SGD_SUMMARY_H
#define PLANTED_SGD_SUMMARY_H

#include "sgd/ensemble.h"
#include "sgd/theory/drift.h"

/* The overlap that the runs are after. */
static inline double ensemble_goal(const Ensemble *e) {
    return e->stop == STOP_WEAK ? WEAK_OVERLAP : STRONG_OVERLAP;
}

/* If most runs missed the goal, warns of it with the likely cause. */
void explain_failure(const Ensemble *e, const Drift *drift);

planted_status summarise_ensemble(const Ensemble *e);

#endif
