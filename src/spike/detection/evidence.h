/* What the tests have found, and the levels at which it is judged. */
#ifndef PLANTED_SPIKE_DETECTION_EVIDENCE_H
#define PLANTED_SPIKE_DETECTION_EVIDENCE_H

#include "spike/choices.h"

#include <stdbool.h>

/* The chance of a false alarm that a verdict allows: the usual convention. */
static const double significance = 0.05;

/* With a prior there are two tests, which split that chance (weighted Bonferroni). Any split is
 * valid. The test for any shape gets this smaller share, because a caller who gives a prior expects
 * a spike like it. bench/spike_constants.py shows the power for both kinds of spike at other
 * splits. */
static const double general_share = 0.2;

/* The level of the side tests, for a second spike and for a broken premise. It is a convention:
 * each of them spoils about this share of good reports with a warning or an undecided verdict. */
static const double check_level = 0.01;

typedef struct {
    SpikeTest test;
    double general_p;   /* for a spike of any shape */
    double prior_p;     /* for one like the prior's signals; NaN without a prior */
    double structure_p; /* for a smooth or a sparse one, by theory; otherwise NaN */
    /* For each of `count` components, given those before it. The first is for any shape or learned
     * structure, without the prior's test. */
    int count;
    double component_p[COMPONENTS_MAX];
    double strongest;   /* the highest standard score of a resampled test */
    bool further_spike; /* beyond those that are asked for */
    bool artefact;      /* the first component stands out only as mains hum or ringing would */
    const char *doubt;  /* why the p-values cannot be trusted, or NULL */
} Evidence;

static inline double prior_test_level(void) {
    return significance * (1 - general_share);
}

static inline bool general_test_rejects(const Evidence *evidence) {
    return evidence->general_p < significance * general_share;
}

#endif
