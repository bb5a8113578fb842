/* Where a search for several spikes begins. */
#ifndef PLANTED_SPIKE_SOLVERS_STARTS_H
#define PLANTED_SPIKE_SOLVERS_STARTS_H

#include "spike/solvers/problem.h"
#include "spike/solvers/templates.h"

/* A search among the subspaces that suit the problem: those of the prior's templates, or else those
 * of the structure that is to be learned. It finds the spikes that are asked for, or if their count
 * is open, those that are significant at the level. `visible` of them stand out to PCA. */
CandidateSearch search_for(const Problem *problem, const Templates *templates,
                           const double *diagonal, int visible, double level);

/* Fills the problem's candidates from the whole observation: `count` of them, or with 0 as many as
 * `search_for` says. It does nothing if there are enough already. */
planted_status search_observation(const Problem *problem, int count, double level);

/* Signals from the prior, with their amplitudes, that together explain the data best. */
planted_status start_from_templates(const Problem *problem, float *starts);

#endif
