/* The scores and the denoised data of the rows that were fitted. */
#ifndef PLANTED_SPIKE_FITTED_FITTED_OUTPUTS_H
#define PLANTED_SPIKE_FITTED_FITTED_OUTPUTS_H

#include "spike/fitted/fitted_rows.h"

/* Reports whichever the job's options ask for. */
planted_status report_fitted_rows(const FittedRows *fitted);

#endif
