/* A table fit: the link over the data, the effects, and the residuals or the calibration. */
#ifndef PLANTED_CLI_PLOTS_INDEX_FIT_H
#define PLANTED_CLI_PLOTS_INDEX_FIT_H

#include "call.h"

planted_status plot_index_fit(const Call *call, const char *path, const char *heading);

#endif
