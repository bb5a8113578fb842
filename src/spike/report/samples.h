/* What a report says of the data and their noise. */
#ifndef PLANTED_SPIKE_REPORT_SAMPLES_H
#define PLANTED_SPIKE_REPORT_SAMPLES_H

#include "spike/observation.h"

/* Says what was done about the noise, and what was left undone. */
void warn_of_noise(const Observation *observation);

planted_status report_samples(const Observation *observation);

#endif
