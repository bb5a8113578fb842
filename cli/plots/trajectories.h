/* Runs over time: each trial faintly, their median, and their ODE. */
#ifndef CLI_PLOTS_TRAJECTORIES_H
#define CLI_PLOTS_TRAJECTORIES_H

#include "plots/chart.h"

typedef struct {
    const double *steps;
    planted_matrix paths;  /* a row for each of the steps, and a column for each trial */
    const double *medians; /* NULL if there are no trials */
    const double *theory;  /* may be NULL */
    bool is_risk;          /* and not an overlap */
} Trajectories;

Chart draw_trajectories(cairo_t *pen, Box box, const char *title, const Trajectories *runs);

/* One line that ends at this point, and so covers no run. */
void draw_trajectory_legend(cairo_t *pen, double right, double y, int64_t trials, bool has_theory);

#endif
