/* A table fit: the link over the data, the coefficients, and the residuals. */
#ifndef PLANTED_CLI_PLOTS_INDEX_FIT_H
#define PLANTED_CLI_PLOTS_INDEX_FIT_H

#include "call.h"

planted_status plot_index_fit(const Call *call, const char *path, const char *heading);

#endif
