#include "plots/landscapes.h"

#include "plots/chart.h"
#include "report.h"

static void draw_curve(cairo_t *pen, Box box, const Call *call, const char *key,
                       const char *title) {
    int64_t count = 0;
    const double *overlaps = vector(call, "overlap", &count), *values = vector(call, key, NULL);
    const double *errors = vector(call, formatted("%s_error", key), NULL),
                 *gaussian = vector(call, formatted("gaussian_%s", key), NULL);
    double *low = TAKE(double, count), *high = TAKE(double, count);
    for (int64_t i = 0; i < count; i++) {
        low[i] = values[i] - (errors ? 2 * errors[i] : 0);
        if (same(key, "loss")) low[i] = fmax(0, low[i]);
        high[i] = values[i] + (errors ? 2 * errors[i] : 0);
    }
    Axis y = {0, 0, .label = NULL};
    axis_include(&y, low, count);
    axis_include(&y, high, count);
    if (gaussian) axis_include(&y, gaussian, count);
    y.high += 0.18 * (y.high - y.low); /* room for the labels */
    Chart chart = chart_begin(pen, box, title, (Axis){-1, 1, .label = "overlap"}, axis_padded(y));
    chart_level(&chart, 0, NULL);
    if (number(call, "basin_edge") > 0 && number(call, "basin_edge") < 1)
        chart_marker(&chart, number(call, "basin_edge"), gaussian ? NULL : "basin edge");
    if (gaussian) {
        chart_line(&chart, overlaps, gaussian, count, orange, 1.5);
        chart_band(&chart, overlaps, low, high, count, faded(blue, 0.25));
        chart_legend(&chart, 0, blue, "sampled, with 2 errors");
        chart_legend(&chart, 1, orange, "Gaussian");
    }
    chart_line(&chart, overlaps, values, count, blue, 1.8);
}

static void draw_spectrum(cairo_t *pen, Box box, const Call *call) {
    enum { DEGREES = 10 };
    const double *betas = vector(call, "gegenbauer", NULL),
                 *hermite = vector(call, "hermite", NULL);
    double squares[DEGREES + 1] = {0};
    for (int j = 1; hermite && j <= DEGREES; j++)
        squares[j] = hermite[j] * hermite[j];
    Axis y = {0, 0, .label = NULL};
    axis_include(&y, betas + 1, DEGREES);
    axis_include(&y, squares, DEGREES + 1);
    y.high += 0.25 * (y.high - y.low); /* room for the labels */
    Chart chart =
        chart_begin(pen, box, "Energy by degree", (Axis){0.3, DEGREES + 0.7, .label = "degree"}, y);
    if (y.low < 0) chart_level(&chart, 0, NULL);
    for (int j = 1; j <= DEGREES; j++) {
        chart_line(&chart, (double[]){j - 0.18, j - 0.18}, (double[]){0, betas[j]}, 2, blue, 6);
        chart_line(&chart, (double[]){j + 0.18, j + 0.18}, (double[]){0, squares[j]}, 2, orange, 6);
    }
    chart_legend(&chart, 0, blue, "Gegenbauer");
    chart_legend(&chart, 1, orange, flag(call, "student") ? "the teacher's Hermite" : "Hermite");
}

static void draw_transform(cairo_t *pen, Box box, const Call *call) {
    int64_t count = 0;
    const double *labels = vector(call, "transform_labels", &count),
                 *values = vector(call, "best_transform", NULL);
    Axis x = EMPTY_AXIS("label y"), y = {0, 0, .label = NULL};
    axis_include(&x, labels, count);
    axis_include(&y, values, count);
    const Chart chart = chart_begin(
        pen, box, formatted("Best transform, of degree %.0f", number(call, "generative_exponent")),
        axis_padded(x), axis_padded(y));
    chart_level(&chart, 0, NULL);
    for (int64_t i = 0; i < count; i++)
        chart_dot(&chart, labels[i], values[i], blue, 1.6);
}

planted_status plot_index_landscape(const Call *call, const char *path, const char *heading) {
    const bool has_transform = vector(call, "best_transform", NULL);
    const double width = has_transform ? 1120 : 860;
    Figure figure;
    TRY(figure_open(path, width, 300, &figure));
    draw_text(figure.pen, width / 2, 16, (Lettering){.size = 11, .align = 0.5, .room = width - 20},
              ink, heading);
    draw_curve(figure.pen, (Box){50, 56, 240, 202}, call, "loss", "Loss");
    draw_curve(figure.pen, (Box){342, 56, 240, 202}, call, "drift", "Drift of the overlap");
    draw_spectrum(figure.pen, (Box){640, 56, 204, 202}, call);
    if (has_transform) draw_transform(figure.pen, (Box){900, 56, 204, 202}, call);
    return figure_close(&figure);
}

enum { LEVELS = 16 };
static const double highest_level = 0.4;

/* Stepped shades from deep blue to white, which read as contours. */
static Colour level_colour(double share) {
    return ramp_colour(1 - floor(share * LEVELS) / LEVELS);
}

static void mark(const Chart *chart, double x, const char *label, Colour lettering) {
    chart_dot(chart, x, 0, orange, 3.5);
    draw_text(chart->pen, chart_x(chart, x), chart_y(chart, 0) - 12,
              (Lettering){.size = 10, .align = 0.5, .bold = true}, lettering, label);
}

static void draw_surface(cairo_t *pen, Box box, const Call *call, const char *key,
                         const char *title) {
    int64_t points = 0;
    const double *grid = vector(call, "grid", &points),
                 *values = planted_result_matrix(call->result, key).data;
    const double reach = grid[points - 1] + (grid[1] - grid[0]) / 2,
                 cell = box.width / (double)points;
    Chart chart =
        chart_begin(pen, box, title, (Axis){-reach, reach, .label = "along the true latent x*"},
                    (Axis){-reach, reach, .label = "across it"});

    for (int64_t row = 0; row < points; row++)
        for (int64_t i = 0; i < points; i++)
            fill_box(pen,
                     (Box){box.left + (double)i * cell, box.top + (double)(points - 1 - row) * cell,
                           cell, cell},
                     level_colour(values[row * points + i] / highest_level));
    mark(&chart, 1, "x*", white);
    mark(&chart, -number(call, "rho"), "\xE2\x88\x92\xCF\x81 x*", ink);
}

planted_status plot_spike_landscape(const Call *call, const char *path) {
    Figure figure;
    TRY(figure_open(path, 740, 330, &figure));
    draw_surface(figure.pen, (Box){56, 28, 260, 260}, call, "objective", "This network");
    draw_surface(figure.pen, (Box){384, 28, 260, 260}, call, "expected",
                 formatted("Expected at depth %.0f", number(call, "depth")));
    draw_colour_bar(figure.pen, (Box){712, 28, 14, 260},
                    (Axis){0, highest_level, .label = "objective"}, level_colour, LEVELS);
    return figure_close(&figure);
}
