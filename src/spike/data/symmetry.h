/* The check that Wigner data are symmetric. */
#ifndef PLANTED_SPIKE_DATA_SYMMETRY_H
#define PLANTED_SPIKE_DATA_SYMMETRY_H

#include "spike/data/matrix.h"

/* A missing cell's mirror image must be missing too. */
planted_status data_check_symmetric(const DataMatrix *data, planted_error *error);

#endif
