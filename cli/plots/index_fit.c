#include "plots/index_fit.h"

#include "plots/index_terms.h"
#include "report.h"

enum { COEFFICIENTS_MAX = 20, NAME_BYTES_MAX = 22, PANELS_ACROSS = 4 };

static void draw_link(cairo_t *pen, Box box, const Call *call, Colour colour) {
    int64_t rows = 0;
    const double *index = vector(call, "index", &rows),
                 *response = vector(call, "adjusted_target", NULL);
    const planted_matrix curve = planted_result_matrix(call->result, "curve");
    const double *grid = curve.data, *mean = grid + curve.columns, *lower = mean + curve.columns,
                 *upper = lower + curve.columns;
    const char *label = text(call, "success")
                            ? formatted("%s = %s", text(call, "target"), text(call, "success"))
                            : text(call, "target");
    Axis x = EMPTY_AXIS(same(text(call, "method"), "sgd") ? "index"
                                                          : "index, in standard deviations"),
         y = EMPTY_AXIS(label);
    axis_include(&x, index, rows);
    axis_include(&y, response, rows);
    axis_include(&y, mean, curve.columns);
    Chart chart = chart_begin(pen, box, lower[0] < upper[0] ? "Link, with its 95% band" : "Link",
                              axis_padded(x), axis_padded(y));
    draw_scatter(&chart, index, response, rows);
    chart_band(&chart, grid, lower, upper, curve.columns, faded(colour, 0.22));
    chart_line(&chart, grid, mean, curve.columns, colour, 1.8);
}

/* Each term's effect over a typical change in it. SGD has only its weights. */
typedef struct {
    int64_t count;
    const char **names;
    double *values, *lower, *upper;
} Effects;

static void add_effects(const Call *call, const char *prefix, Effects *all) {
    int64_t count = 0;
    const char *const *names =
        planted_result_texts(call->result, formatted("%scolumns", prefix), &count);
    const double *values = vector(call, formatted("%smarginal_effect", prefix), NULL),
                 *steps = vector(call, formatted("%smarginal_step", prefix), NULL),
                 *lower = vector(call, formatted("%smarginal_lower", prefix), NULL),
                 *upper = vector(call, formatted("%smarginal_upper", prefix), NULL);
    for (int64_t j = 0; j < count; j++, all->count++) {
        all->names[all->count] = names[j];
        all->values[all->count] =
            values ? values[j] * steps[j] : vector(call, "direction", NULL)[j];
        all->lower[all->count] = lower ? lower[j] * steps[j] : NAN;
        all->upper[all->count] = upper ? upper[j] * steps[j] : NAN;
    }
}

/* A label is cut at its end, which would leave a factor's terms all alike. */
static const char *short_name(const char *name) {
    const char *level = strchr(name, '=');
    return level && strlen(name) > NAME_BYTES_MAX ? formatted("...%s", level) : name;
}

static void draw_effects(cairo_t *pen, Box box, const Call *call, Colour colour) {
    const bool has_effects = vector(call, "marginal_effect", NULL) != NULL;
    int64_t linear = 0, count = 0, order[COEFFICIENTS_MAX];
    planted_result_texts(call->result, "linear_columns", &linear);
    planted_result_texts(call->result, "columns", &count);
    count += linear;
    Effects e = {0, TAKE(const char *, count), TAKE(double, count), TAKE(double, count),
                 TAKE(double, count)};
    add_effects(call, "linear_", &e);
    add_effects(call, "", &e);
    const int shown = largest_first(e.values, count, order, COEFFICIENTS_MAX);
    Axis x = {0, 0, .label = has_effects ? "for one SD more, or for the level" : "weight"};
    for (int i = 0; i < shown; i++)
        axis_include(&x, (double[]){e.values[order[i]], e.lower[order[i]], e.upper[order[i]]}, 3);
    const char *title =
        formatted("%s%s",
                  shown < count ? formatted("Top %d %s", shown, has_effects ? "effects" : "weights")
                  : has_effects ? "Effects"
                                : "Direction",
                  vector(call, "marginal_lower", NULL) ? ", 95% intervals" : "");
    Chart chart = chart_begin(pen, box, title, axis_padded(x),
                              (Axis){shown - 0.4, -0.6, .label = NULL, .bare = true});
    chart_marker(&chart, 0, NULL);
    if (linear)
        draw_text(pen, box.left - 5, box.top + box.height + 12,
                  (Lettering){.size = 8.5, .align = 1}, vermilion, "outside the index");
    for (int i = 0; i < shown; i++) {
        const int64_t j = order[i];
        const Colour own = j < linear ? vermilion : colour;
        draw_text(pen, box.left - 5, chart_y(&chart, i),
                  (Lettering){.size = 8.5, .align = 1, .room = 112}, ink, short_name(e.names[j]));
        chart_line(&chart, (double[]){e.lower[j], e.upper[j]}, (double[]){i, i}, 2, own, 1.5);
        chart_dot(&chart, e.values[j], i, own, 2.8);
    }
}

static void draw_calibration(cairo_t *pen, Box box, const Call *call, Colour colour) {
    const planted_matrix bins = planted_result_matrix(call->result, "calibration");
    const int64_t count = bins.columns;
    const double *predicted = bins.data, *observed = predicted + count, *lower = observed + count,
                 *upper = lower + count;
    Axis x = EMPTY_AXIS("mean prediction");
    axis_include(&x, predicted, bins.rows * count);
    Axis y = x = axis_padded(x);
    y.label = "mean outcome, 95% interval";
    Chart chart = chart_begin(
        pen, box, text(call, "verdict") ? "Calibration, held out" : "Calibration", x, y);
    chart_dashes(&chart, (double[]){x.low, x.high}, (double[]){x.low, x.high}, 2, grey);
    for (int64_t i = 0; i < count; i++) {
        chart_line(&chart, (double[]){predicted[i], predicted[i]}, (double[]){lower[i], upper[i]},
                   2, colour, 1.2);
        chart_dot(&chart, predicted[i], observed[i], colour, 2.5);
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
    draw_scatter(&chart, fitted, residuals, rows);
}

static void draw_check(cairo_t *pen, Box box, const Call *call, Colour colour) {
    if (planted_result_matrix(call->result, "calibration").data)
        draw_calibration(pen, box, call, colour);
    else
        draw_residuals(pen, box, call);
}

planted_status plot_index_fit(const Call *call, const char *path, const char *heading) {
    const Colour colour = same(text(call, "verdict"), "no_signal") ? faded(grey, 0.5) : blue;
    const bool has_field = planted_result_matrix(call->result, "fields").data != NULL;
    const int64_t panels = text(call, "identified") ? term_panel_count(call) : 0,
                  rows = (panels + PANELS_ACROSS - 1) / PANELS_ACROSS;
    Figure figure;
    TRY(figure_open(path, 900, 330 + 190 * (double)rows, &figure));
    draw_text(figure.pen, 450, 16, (Lettering){.size = 11, .align = 0.5, .room = 880}, ink,
              heading);
    if (panels)
        draw_trials(figure.pen, (Box){172, 56, 136, 232}, call, colour);
    else
        draw_link(figure.pen, (Box){64, 56, 244, 232}, call, colour);
    if (has_field && !panels)
        draw_field(figure.pen, (Box){380, 56, 232, 232}, call, 0, colour);
    else
        draw_effects(figure.pen, (Box){432, 56, 180, 232}, call, colour);
    draw_check(figure.pen, (Box){686, 56, 196, 232}, call, colour);
    for (int64_t i = 0; i < panels; i++) {
        const int64_t row = i / PANELS_ACROSS, column = i % PANELS_ACROSS;
        draw_term_panel(figure.pen,
                        (Box){64 + 220 * (double)column, 356 + 190 * (double)row, 158, 124}, call,
                        i, colour);
    }
    return figure_close(&figure);
}
