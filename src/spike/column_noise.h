/* Columns that are constant, or noisier than others. */
#ifndef PLANTED_SPIKE_COLUMN_NOISE_H
#define PLANTED_SPIKE_COLUMN_NOISE_H

#include "spike/observation.h"

/* Sets the weights of a Wishart observation, where it needs any. */
planted_status weigh_columns(Observation *observation);

#endif
