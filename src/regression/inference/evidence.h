/* Which fit to trust, and whether the columns say anything of the response. */
#ifndef PLANTED_REGRESSION_INFERENCE_EVIDENCE_H
#define PLANTED_REGRESSION_INFERENCE_EVIDENCE_H

#include "regression/inference/cross_validation.h"

/* The most rounds of random starts: a budget, all of which a table without a signal spends.
 * `search_freedom` is calibrated with it, since a longer search finds more in noise. */
enum { RANDOM_ROUNDS = 8 };

typedef struct {
    double p_value; /* against the index adding nothing to the baseline */
    Baseline baseline;

    /* The generalised linear model and the best curve, each with its outcome on held-out rows. */
    Estimate *line, *curve;
    Validation line_validation, curve_validation;
    bool curve_helps; /* it leads the line clearly there */
    double linearity_p_value;
    Smooth spline; /* the curve before any named link took its place */
} Evidence;

static inline const Validation *validation_of(const Evidence *evidence, const Estimate *estimate) {
    return estimate == evidence->line ? &evidence->line_validation : &evidence->curve_validation;
}

/* `sample` holds the whole dataset. */
planted_status gather_evidence(const Task *task, const Sample *sample, Evidence *evidence);

#endif
