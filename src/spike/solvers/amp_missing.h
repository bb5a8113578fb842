/* Approximate message passing for rows with missing cells, in white noise. */
#ifndef PLANTED_SPIKE_SOLVERS_AMP_MISSING_H
#define PLANTED_SPIKE_SOLVERS_AMP_MISSING_H

#include "spike/solvers/solution.h"

/* It starts from a unit direction and a squared amplitude. */
planted_status pass_messages_with_mask(const Problem *problem, const float *start, double spike,
                                       int64_t rounds, Solution *solution);

#endif
