/* What every solver is given. */
#ifndef PLANTED_SPIKE_SOLVERS_PROBLEM_H
#define PLANTED_SPIKE_SOLVERS_PROBLEM_H

#include "prior/bank.h"
#include "spike/observation.h"

typedef struct TemplateScan TemplateScan;

typedef struct {
    const Job *job;
    const SpikeOptions *options;
    Observation *observation;
    const planted_prior *prior; /* may be NULL */
    Bank *bank;                 /* whitened draws from the prior; filled by `need_bank` */
    TemplateScan *scan;         /* filled by `scan_templates` */
} Problem;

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
