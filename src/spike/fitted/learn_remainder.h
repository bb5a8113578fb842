/* Fits the remainder beside the components, by the EM algorithm of factor analysis. */
#ifndef PLANTED_SPIKE_FITTED_LEARN_REMAINDER_H
#define PLANTED_SPIKE_FITTED_LEARN_REMAINDER_H

#include "spike/fitted/fitted_rows.h"

/* Changes nothing unless a test finds a remainder. Then the recovery's noise falls by the part of
 * it that was signal, and weak components give way. The whitener must be diagonal. */
planted_status learn_remainder(FittedRows *fitted);

#endif
