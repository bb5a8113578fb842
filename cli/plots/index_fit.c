#include "plots/index_fit.h"

#include "plots/chart.h"
#include "report.h"

enum { DOTS_MAX = 4000, CROWDED_DOTS = 1000, COEFFICIENTS_MAX = 20 };

static void scatter(const Chart *chart, const double *x, const double *y, int64_t count) {
    const int64_t shown = count < DOTS_MAX ? count : DOTS_MAX;
    const bool is_crowded = shown > CROWDED_DOTS;
    const Colour colour = faded(grey, is_crowded ? 0.25 : 0.55);
    for (int64_t i = 0; i < shown; i++)
        chart_dot(chart, x[i * count / shown], y[i * count / shown], colour,
                  is_crowded ? 1.2 : 1.9);
}

static void draw_link(cairo_t *pen, Box box, const Call *call, Colour colour) {
    int64_t rows = 0;
    const double *index = vector(call, "index", &rows), *fitted = vector(call, "fitted", NULL),
                 *residuals = vector(call, "residuals", NULL);
    const planted_matrix curve = planted_result_matrix(call->result, "curve");
    const double *grid = curve.data, *mean = grid + curve.columns, *lower = mean + curve.columns,
                 *upper = lower + curve.columns;
    double *response = TAKE(double, rows);
    for (int64_t i = 0; i < rows; i++)
        response[i] = fitted[i] + residuals[i];
    const char *label = text(call, "success")
                            ? formatted("%s = %s", text(call, "target"), text(call, "success"))
                            : text(call, "target");
    Axis x = EMPTY_AXIS(same(text(call, "method"), "sgd") ? "index"
                                                          : "index, in standard deviations"),
         y = EMPTY_AXIS(label);
    axis_include(&x, index, rows);
    axis_include(&y, response, rows);
    Chart chart = chart_begin(pen, box, lower[0] < upper[0] ? "Link, with its 95% band" : "Link",
                              axis_padded(x), axis_padded(y));
    scatter(&chart, index, response, rows);
    chart_band(&chart, grid, lower, upper, curve.columns, faded(colour, 0.22));
    chart_line(&chart, grid, mean, curve.columns, colour, 1.8);
}

static void draw_coefficients(cairo_t *pen, Box box, const Call *call, Colour colour) {
    const bool per_sd = vector(call, "direction_per_sd", NULL) != NULL;
    int64_t count = 0, order[COEFFICIENTS_MAX];
    const double *values = vector(call, per_sd ? "direction_per_sd" : "direction", &count),
                 *lower = vector(call, "lower_per_sd", NULL),
                 *upper = vector(call, "upper_per_sd", NULL);
    const char *const *names = planted_result_texts(call->result, "columns", NULL);
    const int shown = largest_first(values, count, order, COEFFICIENTS_MAX);
    Axis x = {0, 0, .label = per_sd ? "weight per standard deviation" : "weight"};
    for (int i = 0; i < shown; i++) {
        axis_include(&x, (lower ? lower : values) + order[i], 1);
        axis_include(&x, (upper ? upper : values) + order[i], 1);
    }
    const char *title = formatted("%s%s", shown < count ? formatted("Top %d", shown) : "Direction",
                                  lower           ? ", 95% intervals"
                                  : shown < count ? " weights"
                                                  : "");
    Chart chart = chart_begin(pen, box, title, axis_padded(x),
                              (Axis){shown - 0.4, -0.6, .label = NULL, .bare = true});
    chart_marker(&chart, 0, NULL);
    for (int i = 0; i < shown; i++) {
        const int64_t j = order[i];
        draw_text(pen, box.left - 5, chart_y(&chart, i),
                  (Lettering){.size = 8.5, .align = 1, .room = 84}, ink, names[j]);
        if (lower && upper)
            chart_line(&chart, (double[]){lower[j], upper[j]}, (double[]){i, i}, 2, colour, 1.5);
        chart_dot(&chart, values[j], i, colour, 2.8);
    }
}

static void draw_residuals(cairo_t *pen, Box box, const Call *call) {
    int64_t rows = 0;
    const double *fitted = vector(call, "fitted", &rows),
                 *residuals = vector(call, "residuals", NULL);
    Axis x = EMPTY_AXIS("fitted value"), y = {0, 0, .label = "residual"};
    axis_include(&x, fitted, rows);
    axis_include(&y, residuals, rows);
    Chart chart = chart_begin(pen, box, "Residuals", axis_padded(x), axis_padded(y));
    chart_level(&chart, 0, NULL);
    scatter(&chart, fitted, residuals, rows);
}

planted_status plot_index_fit(const Call *call, const char *path, const char *heading) {
    const Colour colour = same(text(call, "verdict"), "no_signal") ? faded(grey, 0.5) : blue;
    Figure figure;
    TRY(figure_open(path, 900, 330, &figure));
    draw_text(figure.pen, 450, 16, (Lettering){.size = 11, .align = 0.5, .room = 880}, ink,
              heading);
    draw_link(figure.pen, (Box){64, 56, 270, 232}, call, colour);
    draw_coefficients(figure.pen, (Box){432, 56, 180, 232}, call, colour);
    draw_residuals(figure.pen, (Box){686, 56, 196, 232}, call);
    return figure_close(&figure);
}
