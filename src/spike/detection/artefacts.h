/* Artefacts of a recording that survive whitening, and are no finding.
 *
 * - Mains hum keeps its phase if rows start a whole number of its periods apart, as windows of 0.25
 * s do under 60 Hz.
 * - Near a row's start the whitener has too few neighbours to remove the row's own hum.
 * - A filter that was run on each row by itself rings at both ends. */
#ifndef PLANTED_SPIKE_DETECTION_ARTEFACTS_H
#define PLANTED_SPIKE_DETECTION_ARTEFACTS_H

#include "spike/noise/model.h"

extern const char artefact_reason[];

/* Takes a whitened unit vector to one without its ends and its spectral lines. An image loses only
 * the edges, where its whitener lacks neighbours. */
planted_status remove_artefacts(const Samples *samples, const NoiseModel *model, float *vector);

#endif
