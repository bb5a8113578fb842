/* Imputation of missing cells.
 *
 * In white noise beside a faint spike, zeros serve and lose no information. Anywhere else a zero
 * would stand out from the noise, so each missing cell gets a draw from its conditional law, given
 * the rest of its row. The rows then follow the model, and every test and solver can take them as
 * they are. */
#ifndef PLANTED_SPIKE_NOISE_HOLES_H
#define PLANTED_SPIKE_NOISE_HOLES_H

#include "linalg/whitener.h"
#include "spike/data/samples.h"

/* Imputes under the model in which `whitener` gives white noise of this standard deviation. */
planted_status fill_holes(Samples *samples, const Whitener *whitener, double noise);

/* Puts zeros back into the holes of the data. */
planted_status empty_holes(Samples *samples);

/* The share of its energy that a spike along this whitened unit direction keeps, given the missing
 * cells. Where those hold zeros, the columns must have been scaled up for them already. */
planted_status share_left_by_holes(Samples *samples, const Whitener *whitener,
                                   const float *direction, double *share);

#endif
