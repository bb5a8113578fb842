/* A finished sweep's figure: curves with bands, a phase diagram, or trajectories. */
#ifndef CLI_PLOTS_SWEEP_H
#define CLI_PLOTS_SWEEP_H

#include "support.h"

planted_status plot_sweep(const planted_result *sweep, const char *path);

#endif
