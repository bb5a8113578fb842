#include "plots/index_terms.h"

#include "report.h"

enum { DOTS_MAX = 4000, CROWDED_DOTS = 1000, LOGARITHMS_MAX = 40, CHANNELS_MAX = 4 };

void draw_scatter(const Chart *chart, const double *x, const double *y, int64_t count) {
    const int64_t shown = count < DOTS_MAX ? count : DOTS_MAX;
    const bool is_crowded = shown > CROWDED_DOTS;
    const Colour colour = faded(grey, is_crowded ? 0.25 : 0.55);
    for (int64_t i = 0; i < shown; i++)
        chart_dot(chart, x[i * count / shown], y[i * count / shown], colour,
                  is_crowded ? 1.2 : 1.9);
}

static const double *row_of(const Call *call, const char *key, int64_t row, int64_t *length) {
    const planted_matrix matrix = planted_result_matrix(call->result, key);
    *length = matrix.columns;
    return (const double *)matrix.data + row * matrix.columns;
}

static Colour signed_colour(double level) {
    const Colour end = level < 0 ? blue : vermilion;
    const double share = fabs(level);
    return (Colour){1 + share * (end.red - 1), 1 + share * (end.green - 1),
                    1 + share * (end.blue - 1), 1};
}

/* Lags or colour channels stand side by side, as frames. */
static void draw_frames(cairo_t *pen, Box box, const double *values, int64_t size,
                        const double *extents, int64_t axes) {
    const int64_t channels =
                      axes > 2 && extents[axes - 1] <= CHANNELS_MAX ? (int64_t)extents[--axes] : 1,
                  height = (int64_t)extents[axes - 2], width = (int64_t)extents[axes - 1],
                  frames = size / (height * width), across = (int64_t)ceil(sqrt((double)frames)),
                  down = (frames + across - 1) / across;
    const double cell = fmin(box.width / (double)(across * (width + 1) - 1),
                             box.height / (double)(down * (height + 1) - 1));
    double largest = 1e-300;
    for (int64_t i = 0; i < size; i++)
        largest = fmax(largest, fabs(values[i]));
    for (int64_t i = 0; i < size; i++) {
        const int64_t pixel = i / channels % (height * width),
                      frame = i / (channels * height * width) * channels + i % channels,
                      x = frame % across * (width + 1) + pixel % width,
                      y = frame / across * (height + 1) + pixel / width;
        fill_box(pen, (Box){box.left + cell * (double)x, box.top + cell * (double)y, cell, cell},
                 signed_colour(values[i] / largest));
    }
    draw_text(pen, box.left, box.top + cell * (double)(down * (height + 1) - 1) + 12,
              (Lettering){.size = 8.5}, ink, "red is positive, and blue negative");
}

/* A term whose share shows as 0% is flat, and so has turned to no direction in particular. */
static bool is_flat_index(const Call *call, int64_t direction) {
    const double *shares = vector(call, "term_share", NULL);
    return shares && !same(text(call, "identified"), "span") && shares[direction] < 0.005;
}

void draw_field(cairo_t *pen, Box box, const Call *call, int64_t direction, Colour colour) {
    int64_t axes = 0, size = 0;
    const double *extents = vector(call, "shape", &axes),
                 *values = row_of(call, "fields", direction, &size);
    const char *title =
        number(call, "indices") > 1 ? formatted("Direction %" PRId64, direction + 1) : "Direction";
    if (is_flat_index(call, direction)) {
        draw_text(pen, box.left, box.top - 11, (Lettering){.size = 10, .bold = true}, ink, title);
        draw_text(pen, box.left, box.top + 12, (Lettering){.size = 8.5}, ink,
                  "not determined: its term is flat");
        return;
    }
    if (axes > 1) {
        draw_text(pen, box.left, box.top - 11, (Lettering){.size = 10, .bold = true}, ink, title);
        draw_frames(pen, box, values, size, extents, axes);
        return;
    }
    Axis y = {0, 0, .label = "weight"};
    axis_include(&y, values, size);
    Chart chart =
        chart_begin(pen, box, title, (Axis){1, (double)size, .label = "column"}, axis_padded(y));
    chart_level(&chart, 0, NULL);
    chart_line(&chart, NULL, values, size, colour, 1.2);
}

void draw_trials(cairo_t *pen, Box box, const Call *call, Colour colour) {
    int64_t count = 0;
    const char *const *names = planted_result_texts(call->result, "trials", &count);
    const double *scores = vector(call, "trial_r2_held_out", NULL);
    Axis x = EMPTY_AXIS("held-out R^2");
    axis_include(&x, scores, count);
    Chart chart = chart_begin(pen, box, "Models tried", axis_padded(x),
                              (Axis){(double)count - 0.4, -0.6, .bare = true});
    for (int64_t i = 0; i < count; i++) {
        const bool is_kept = (double)i == number(call, "chosen_trial");
        draw_text(pen, box.left - 5, chart_y(&chart, (double)i),
                  (Lettering){.size = 7, .align = 1, .room = 160, .bold = is_kept}, ink, names[i]);
        chart_dot(&chart, scores[i], (double)i, is_kept ? colour : faded(grey, 0.6), 2.8);
    }
}

static void draw_term(cairo_t *pen, Box box, const Call *call, int64_t term, Colour colour) {
    int64_t points = 0, steps = 0;
    const double *dots = row_of(call, "term_points", 2 * term, &points),
                 *curve = row_of(call, "term_curves", 2 * term, &steps);
    const bool is_gaussian = same(text(call, "family"), "gaussian");
    Axis x = EMPTY_AXIS(planted_result_texts(call->result, "terms", NULL)[term]),
         y = EMPTY_AXIS(is_gaussian                              ? "part of the mean"
                        : same(text(call, "family"), "binomial") ? "part of the log odds"
                                                                 : "part of the log mean");
    axis_include(&x, curve, steps);
    axis_include(&y, curve + steps, steps);
    if (is_gaussian) axis_include(&y, dots + points, points);
    Chart chart = chart_begin(
        pen, box, formatted("Share %.0f%%", 100 * vector(call, "term_share", NULL)[term]),
        axis_padded(x), axis_padded(y));
    /* The working residuals of other families are vast, so only their places are shown. */
    double *floor = TAKE(double, points);
    for (int64_t i = 0; i < points; i++)
        floor[i] = y.low;
    draw_scatter(&chart, dots, is_gaussian ? dots + points : floor, points);
    chart_line(&chart, curve, curve + steps, steps, colour, 1.8);
}

static void draw_logarithm(cairo_t *pen, Box box, const Call *call, int64_t column) {
    int64_t steps = 0;
    const double *curve = row_of(call, "logarithm_curves", 2 * column, &steps);
    Axis x = EMPTY_AXIS(planted_result_texts(call->result, "logarithm_columns", NULL)[column]),
         y = EMPTY_AXIS("as the indices take it");
    axis_include(&x, curve, steps);
    axis_include(&y, curve + steps, steps);
    Chart chart = chart_begin(pen, box, "Transform", axis_padded(x), axis_padded(y));
    chart_line(&chart, curve, curve + steps, steps, green, 1.8);
}

static int64_t rows_in(const Call *call, const char *key) {
    return planted_result_matrix(call->result, key).rows;
}

int64_t term_panel_count(const Call *call) {
    const int64_t logarithms = rows_in(call, "logarithm_curves") / 2;
    return rows_in(call, "fields") + rows_in(call, "term_curves") / 2 +
           (logarithms < LOGARITHMS_MAX ? logarithms : LOGARITHMS_MAX);
}

void draw_term_panel(cairo_t *pen, Box box, const Call *call, int64_t panel, Colour colour) {
    const int64_t fields = rows_in(call, "fields"), terms = rows_in(call, "term_curves") / 2;
    if (panel < fields)
        draw_field(pen, box, call, panel, colour);
    else if (panel < fields + terms)
        draw_term(pen, box, call, panel - fields, colour);
    else
        draw_logarithm(pen, box, call, panel - fields - terms);
}
