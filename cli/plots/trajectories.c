#include "plots/trajectories.h"

#include <math.h>

enum { DRAWN_MAX = 128 };

Chart draw_trajectories(cairo_t *pen, Box box, const char *title, const char *label,
                        const double *steps, planted_matrix paths, const double *medians) {
    Axis y = {0, 1, .label = label};
    double *path = TAKE(double, paths.rows), *moment = TAKE(double, paths.columns);
    for (int64_t i = 0; i < paths.rows; i++) {
        for (int64_t trial = 0; trial < paths.columns; trial++)
            moment[trial] = planted_matrix_at(&paths, i, trial);
        axis_include(&y, moment, paths.columns);
    }
    const Chart chart =
        chart_begin(pen, box, title, (Axis){0, fmax(1, steps[paths.rows - 1]), .label = "step"},
                    axis_padded(y));
    for (int64_t trial = 0; trial < paths.columns && trial < DRAWN_MAX; trial++) {
        for (int64_t i = 0; i < paths.rows; i++)
            path[i] = planted_matrix_at(&paths, i, trial);
        chart_line(&chart, steps, path, paths.rows, faded(blue, paths.columns > 24 ? 0.25 : 0.5),
                   0.8);
    }
    chart_line(&chart, steps, medians, paths.rows, vermilion, 2);
    return chart;
}
