/* Imputation of missing cells.
 *
 * In white noise beside a faint spike, zeros serve and lose no information. Anywhere else a zero
 * would stand out from the noise, so each missing cell gets a draw from its conditional law, given
 * the rest of its row. The rows then follow the model, and every test and solver can take them as
 * they are. */
#ifndef PLANTED_SPIKE_NOISE_IMPUTATION_H
#define PLANTED_SPIKE_NOISE_IMPUTATION_H

#include "linalg/whitener.h"
#include "spike/data/samples.h"

/* Imputes under the model in which `whitener` gives white noise of this standard deviation. */
planted_status impute_missing(Samples *samples, const Whitener *whitener, double noise);

/* Puts zeros back into the missing cells of the data. */
planted_status zero_missing(Samples *samples);

/* The share of its energy that a spike along this whitened unit direction keeps, given the missing
 * cells. Where those hold zeros, the columns must have been scaled up for them already. */
planted_status share_left_by_missing(Samples *samples, const Whitener *whitener,
                                     const float *direction, double *share);

#endif
