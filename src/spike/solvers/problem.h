/* What every solver is given. */
#ifndef PLANTED_SPIKE_SOLVERS_PROBLEM_H
#define PLANTED_SPIKE_SOLVERS_PROBLEM_H

#include "prior/bank.h"
#include "spike/spectrum.h"

typedef struct TemplateScan TemplateScan;

typedef struct {
    const Job *job;
    const SpikeOptions *options;
    Observation *observation;
    const planted_prior *prior; /* may be NULL */
    Bank *bank;                 /* whitened draws from the prior; filled by `need_bank` */
    TemplateScan *scan;         /* filled by `scan_templates` */
    Candidates *candidates, *sparse_starts; /* filled by `search_observation` */
    int count;              /* of the spikes, and so of the solutions that a solver fills */
    int found;              /* of those, the first so many are significant, if they were tested */
    const double *p_values; /* of each, if they were tested */
} Problem;

/* An open count may find no spike. The best guess at one is still solved for. */
static inline int reported_count(const Problem *problem) {
    return problem->observation->settings->components ? problem->count : problem->found;
}

/* Data without noise can run out of directions. */
static inline planted_status check_rank(const Problem *problem, int found) {
    return found >= problem->count
               ? PLANTED_OK
               : BAD_DATA(problem->job->error,
                          "the data vary in fewer than %d directions, so " OPTION(
                              "components") " must be lower",
                          problem->count);
}

/* The draws that the baseline methods take. Their mean then has a Monte Carlo error of about 3% of
 * the draws' spread, and the cost grows in proportion. */
enum { BASELINE_BANK_SIZE = 1024 };

/* Draws the bank, unless that has been done: the first caller sets its size. */
static inline planted_status need_bank(const Problem *problem, int64_t wanted) {
    return problem->bank->units
               ? PLANTED_OK
               : bank_draw(problem->job, problem->prior, signal_whitener(problem->observation),
                           wanted, problem->bank);
}

#endif
