/* The column means and the strengths are signals in noise too, as a component is. Each gets its
 * posterior mean under a prior that is learned from it. */
#ifndef PLANTED_SPIKE_FITTED_LEARNED_MEANS_H
#define PLANTED_SPIKE_FITTED_LEARNED_MEANS_H

#include "spike/fitted/fitted_rows.h"
#include "spike/fitted/row_model.h"

/* Gives the clean mean a value in the columns that were never observed. */
void fill_empty_columns(const Observation *observation, planted_recovery *recovery);

/* Sets the recovery's clean mean. */
planted_status denoise_mean(const Observation *observation, planted_recovery *recovery);

/* What to add to each row's strengths under the model's normal prior; NULL if that prior serves.
 * All the rows must be this process's. */
planted_status denoise_strengths(const FittedRows *fitted, const RowModel *model,
                                 const float **changes);

#endif
