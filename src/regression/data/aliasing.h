/* Aliased columns: those that earlier ones already span. */
#ifndef PLANTED_REGRESSION_DATA_ALIASING_H
#define PLANTED_REGRESSION_DATA_ALIASING_H

#include "table/design.h"

/* Sets `kept` for each column of a standardised design that is not aliased. A constant column has a
 * scale of 0. `*gram` is x'x if that was computed on the way, and otherwise NULL. */
planted_status find_unaliased(const Job *job, const Design *design, const double *scales,
                              bool *kept, const double **gram);

#endif
