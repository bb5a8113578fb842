/* The default steps of a run, and the starts that predictions assume. */
#ifndef PLANTED_SGD_THEORY_STEPS_H
#define PLANTED_SGD_THEORY_STEPS_H

#include "sgd/theory/drift.h"

/* Whether `choose_steps` will look at the drift. */
static inline bool steps_need_drift(const Rule *rule) {
    return isnan(rule->request.step) && rule->request.step_rule != STEPS_PAPER;
}

/* `start` is NaN for a random one. `source` becomes "given", "paper" or "drift". */
planted_status choose_steps(const Rule *rule, const Drift *drift, int64_t dim, double start,
                            Steps *steps, const char **source, planted_error *error);

/* The steps of the drift's own rule, which are 0 if there is no drift. */
Steps drift_steps(const Drift *drift, double start);

/* A start from which the drift rules a run, or `start` if that is a better one. */
double clear_start(const Drift *drift, double start);

/* The least start from which the drift predicts a run. */
double typical_start(const Drift *drift);

#endif
