/* Pictures of the two landscapes. */
#ifndef PLANTED_CLI_PLOTS_LANDSCAPES_H
#define PLANTED_CLI_PLOTS_LANDSCAPES_H

#include "call.h"

planted_status plot_index_landscape(const Call *call, const char *path, const char *heading);
planted_status plot_spike_landscape(const Call *call, const char *path);

#endif
