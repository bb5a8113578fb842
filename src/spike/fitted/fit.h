/* What follows from a reported recovery: its handle, the scores and the denoised data. */
#ifndef PLANTED_SPIKE_FITTED_FIT_H
#define PLANTED_SPIKE_FITTED_FIT_H

#include "planted/recovery.h"
#include "spike/solvers/solution.h"

/* `solutions` are those behind the rows of the result's estimates. `recovery` is a zeroed handle to
 * fill, or NULL. */
planted_status fit_recovery(const Problem *problem, const Solution *solutions,
                            planted_recovery *recovery);

#endif
