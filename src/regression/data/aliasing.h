/* Aliased columns: those that earlier ones already span. */
#ifndef PLANTED_REGRESSION_DATA_ALIASING_H
#define PLANTED_REGRESSION_DATA_ALIASING_H

#include "table/design.h"

typedef enum { ALIAS_NONE, ALIAS_EXACT, ALIAS_ROUNDED } Alias;

/* Judges each column of a standardised design. A constant column has a scale of 0. `*gram` is x'x
 * if that was computed on the way, and otherwise NULL. */
planted_status find_aliases(const Job *job, const Design *design, const double *scales,
                            Alias *aliases, const double **gram);

#endif
