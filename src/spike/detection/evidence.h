/* The tests of whether there is a spike at all, each used only where its premise holds. */
#ifndef PLANTED_SPIKE_DETECTION_EVIDENCE_H
#define PLANTED_SPIKE_DETECTION_EVIDENCE_H

#include "spike/detection/resample.h"
#include "spike/solvers/solvers.h"

static const double significance = 0.05;

typedef struct {
    const char *test;
    double general_p; /* for a spike of any shape */
    double prior_p;   /* for one like the prior's signals; NaN without a prior */
    double strongest; /* the highest standard score of a resampled test */
    bool second_spike;
    bool hum;          /* the first component stands out only as hum or ringing would */
    const char *doubt; /* why the p-values cannot be trusted, or NULL */
} Evidence;

/* For a spike of varying strength. Call it before a solver adapts the noise to its estimate. */
planted_status test_for_spike(const Problem *problem, Evidence *evidence);

/* The test by shifts needs the rest of the data to be stationary, once the spike is known. */
planted_status check_stationary(const Problem *problem, const float *direction, Evidence *evidence);

/* The prior's test can be right that there is something, and the estimate be something else. */
void check_estimate(const Problem *problem, const Solution *solution, Evidence *evidence);

/* The prior's probes for rows under this whitener, which need not be the observation's. */
planted_status prior_probes(const Problem *problem, const Whitener *whitener, Probes *probes);

/* Notes the doubts that bear on every resampled test. */
void check_rows(const Observation *observation, const Replicates *replicates, Evidence *evidence);

/* Reports the p-values and the verdict, and returns whether there is a finding. */
bool report_verdict(const Problem *problem, const Evidence *evidence, bool mismatch);

/* Whether the test for any shape rejects by itself. */
bool general_test_rejects(const Evidence *evidence);

#endif
