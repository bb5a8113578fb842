/* A remainder that is stronger in some rows or columns looks like uneven noise. Levelling it would
 * make the true noise uneven. The two differ at high frequencies, where a remainder fades. */
#ifndef PLANTED_SPIKE_FITTED_EVENNESS_H
#define PLANTED_SPIKE_FITTED_EVENNESS_H

#include "spike/fitted/fitted_rows.h"

/* Takes the rows' or the columns' levels out of the recovery, if `auto` chose them and the high
 * frequencies are about as even without them. The whitener must be diagonal. */
planted_status reconsider_levels(FittedRows *fitted);

#endif
