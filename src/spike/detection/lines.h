/* Hum keeps its phase from row to row if rows start a whole number of its periods apart, as windows
 * of 0.25 s do under 60 Hz. It is then a true component of the data, but no finding. */
#ifndef PLANTED_SPIKE_DETECTION_LINES_H
#define PLANTED_SPIKE_DETECTION_LINES_H

#include "base/job.h"
#include "base/shape.h"

/* Removes the narrow lines from the spectrum of a vector. An image is left as it is. */
planted_status remove_spectral_lines(const Job *job, const Shape *shape, float *vector);

#endif
