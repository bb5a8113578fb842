/* Stand-ins for missing cells.
 *
 * Zeros serve in white noise beside a faint spike, and lose no information. Anywhere else they
 * would be louder than the noise, so each hole gets a draw from its law given the rest of its row.
 * The filled rows then follow the model, and every test and solver can take them as they are. */
#ifndef PLANTED_SPIKE_NOISE_HOLES_H
#define PLANTED_SPIKE_NOISE_HOLES_H

#include "linalg/whitener.h"
#include "spike/data/samples.h"

/* Fills the holes under the model that `whitener` makes white, with this standard deviation. */
planted_status fill_holes(Samples *samples, const Whitener *whitener, double noise);

/* Puts zeros back into the holes of the data. */
planted_status empty_holes(Samples *samples);

/* The energy that a spike along this whitened unit direction shows, as a multiple of what it would
 * without holes. Empty holes must have been allowed for column by column. */
planted_status share_left_by_holes(Samples *samples, const Whitener *whitener,
                                   const float *direction, double *share);

#endif
