/* Overlaps over time: each trial faintly, and their median. */
#ifndef CLI_PLOTS_TRAJECTORIES_H
#define CLI_PLOTS_TRAJECTORIES_H

#include "plots/chart.h"

/* `paths` has a row for each of the `steps` and a column for each trial. */
Chart draw_trajectories(cairo_t *pen, Box box, const char *title, const char *label,
                        const double *steps, planted_matrix paths, const double *medians);

#endif
