#include "plots/trajectories.h"

#include <math.h>

enum { DRAWN_MAX = 128 };

/* A risk's axis spans at most this ratio, so that rounding at its floor does not flatten the rest.
 */
static const double risk_range_max = 1e7;

static Axis axis_for(const Trajectories *runs) {
    const planted_matrix paths = runs->paths;
    Axis y = runs->is_risk ? (Axis){INFINITY, -INFINITY, "risk", .logarithmic = true}
                           : (Axis){0, 1, .label = "overlap"};
    for (int64_t i = 0; i < paths.rows; i++)
        for (int64_t trial = 0; trial < paths.columns; trial++)
            axis_include(&y, &(double){planted_matrix_at(&paths, i, trial)}, 1);
    if (runs->theory) axis_include(&y, runs->theory, paths.rows);
    if (!runs->is_risk) return axis_padded(y);
    if (y.low > y.high) y.low = y.high = 1;
    y.low = fmax(y.low, y.high / risk_range_max);
    return axis_padded(y);
}

Chart draw_trajectories(cairo_t *pen, Box box, const char *title, const Trajectories *runs) {
    const planted_matrix paths = runs->paths;
    double *path = TAKE(double, paths.rows);
    const Chart chart = chart_begin(
        pen, box, title, (Axis){0, fmax(1, runs->steps[paths.rows - 1]), .label = "step"},
        axis_for(runs));
    for (int64_t trial = 0; trial < paths.columns && trial < DRAWN_MAX; trial++) {
        for (int64_t i = 0; i < paths.rows; i++)
            path[i] = planted_matrix_at(&paths, i, trial);
        chart_line(&chart, runs->steps, path, paths.rows,
                   faded(blue, paths.columns > 24 ? 0.25 : 0.5), 0.8);
    }
    if (runs->medians) chart_line(&chart, runs->steps, runs->medians, paths.rows, vermilion, 2);
    /* The ODE gives a risk too small to follow as 0. */
    for (int64_t i = 0; runs->theory && i < paths.rows; i++)
        path[i] = runs->is_risk && runs->theory[i] == 0 ? NAN : runs->theory[i];
    if (runs->theory) chart_dashes(&chart, runs->steps, path, paths.rows, ink);
    return chart;
}

void draw_trajectory_legend(cairo_t *pen, double right, double y, int64_t trials, bool has_theory) {
    const struct {
        const char *label;
        Colour colour;
        double width; /* 0 for dashes */
    } entries[] = {{"ODE", ink, 0},
                   {formatted("median of %" PRId64, trials), vermilion, 2},
                   {"one trial", faded(blue, 0.5), 0.8}};
    for (int i = !has_theory; i < (trials ? COUNT_OF(entries) : 1); i++) {
        right -=
            draw_text(pen, right, y, (Lettering){.size = 8.5, .align = 1}, ink, entries[i].label) +
            22;
        const Chart key = {
            pen, {right, y - 4, 18, 8}, {0, 1, .label = NULL}, {-1, 1, .label = NULL}};
        if (entries[i].width > 0)
            chart_line(&key, (double[]){0, 1}, (double[]){0, 0}, 2, entries[i].colour,
                       entries[i].width);
        else
            chart_dashes(&key, (double[]){0, 1}, (double[]){0, 0}, 2, entries[i].colour);
        right -= 12;
    }
}
