#include "plots/chart.h"

void axis_include(Axis *axis, const double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(values[i]) || (axis->logarithmic && values[i] <= 0)) continue;
        axis->low = fmin(axis->low, values[i]);
        axis->high = fmax(axis->high, values[i]);
    }
}

Axis axis_padded(Axis axis) {
    if (axis.logarithmic) {
        const double factor = fmax(1.05, pow(axis.high / axis.low, 0.05));
        axis.low /= factor;
        axis.high *= factor;
        return axis;
    }
    if (axis.low > axis.high) axis.low = axis.high = 0;
    double margin = 0.05 * (axis.high > axis.low ? axis.high - axis.low
                            : axis.low != 0      ? fabs(axis.low)
                                                 : 1);
    axis.low -= margin;
    axis.high += margin;
    return axis;
}

/* Far-off points are pulled in, because cairo's coordinates are fixed-point. */
double axis_share(Axis axis, double value) {
    const double share = axis.logarithmic
                             ? log(fmax(0, value) / axis.low) / log(axis.high / axis.low)
                             : (value - axis.low) / (axis.high - axis.low);
    return fmax(-50, fmin(share, 50));
}

double chart_x(const Chart *chart, double x) {
    return chart->box.left + chart->box.width * axis_share(chart->x, x);
}

double chart_y(const Chart *chart, double y) {
    return chart->box.top + chart->box.height * (1 - axis_share(chart->y, y));
}

static void stroke(cairo_t *pen, Colour colour, double width) {
    set_colour(pen, colour);
    cairo_set_line_width(pen, width);
    cairo_stroke(pen);
}

static void segment(cairo_t *pen, double x, double y, double across, double down) {
    cairo_move_to(pen, x, y);
    cairo_rel_line_to(pen, across, down);
}

static const char *tick_label(double value, double step, double largest) {
    if (value == 0) return "0";
    if (largest < 1e6 && step >= 1e-4)
        return formatted("%.*f", (int)fmax(0, ceil(-log10(step) - 1e-9)), value);
    return formatted("%.*g", (int)fmin(15, 1.5 + floor(log10(largest)) - floor(log10(step))),
                     value);
}

enum { TICKS_MAX = 64 };

typedef struct {
    int count;
    double at[TICKS_MAX];
    const char *labels[TICKS_MAX];
} Ticks;

static void add_tick(Ticks *ticks, Axis axis, double value, const char *label) {
    if (!(value >= axis.low && value <= axis.high) || ticks->count == TICKS_MAX) return;
    ticks->at[ticks->count] = value;
    ticks->labels[ticks->count++] = label;
}

/* At 1, 2 or 5 times a power of ten. */
static void linear_ticks(Axis axis, double wanted, Ticks *ticks) {
    const double rough = (axis.high - axis.low) / wanted, decade = pow(10, floor(log10(rough)));
    const double step = decade * (rough > 6 * decade     ? 10
                                  : rough > 2.5 * decade ? 5
                                  : rough > 1.2 * decade ? 2
                                                         : 1);
    for (int i = 0; i <= 2 * wanted + 1; i++) {
        const double value = (ceil(axis.low / step) + i) * step;
        add_tick(ticks, axis, value,
                 tick_label(value, step, fmax(fabs(axis.low), fabs(axis.high))));
    }
}

static const char *power_of_ten(int exponent) {
    static const char *const raised[] = {"\u2070", "\u00B9", "\u00B2", "\u00B3", "\u2074",
                                         "\u2075", "\u2076", "\u2077", "\u2078", "\u2079"};
    const char *label = "10";
    for (const char *c = formatted("%d", exponent); *c; c++)
        label = formatted("%s%s", label, *c == '-' ? "\u207B" : raised[*c - '0']);
    return label;
}

static void logarithmic_ticks(Axis axis, double wanted, Ticks *ticks) {
    static const double multiples[] = {1, 2, 5};
    const double decades = log10(axis.high / axis.low);
    const int stride = (int)ceil(decades / (1.6 * wanted)),
              per_decade = decades < wanted / 2 ? 3 : 1;
    for (int exponent = (int)floor(log10(axis.low)); exponent <= log10(axis.high);
         exponent += stride)
        for (int i = 0; i < per_decade; i++) {
            const double value = multiples[i] * pow(10, exponent);
            add_tick(ticks, axis, value,
                     per_decade == 1 ? power_of_ten(exponent) : formatted("%g", value));
        }
}

/* Returns the widest label. */
static double draw_ticks(const Chart *chart, bool vertical) {
    const Axis axis = vertical ? chart->y : chart->x;
    const Box box = chart->box;
    const double wanted = fmax(3, vertical ? box.height / 34 : box.width / 56);
    Ticks ticks = {0};
    if (axis.bare) return 0;
    if (axis.categories) {
        for (int i = 0; i < axis.high; i += (int)ceil(axis.high / (2 * wanted)))
            add_tick(&ticks, axis, i, axis.categories[i]);
    } else if (axis.logarithmic && axis.high > 5 * axis.low) {
        logarithmic_ticks(axis, wanted, &ticks);
    } else {
        linear_ticks(axis, wanted, &ticks);
        if (ticks.count < 2) { /* one tick gives no scale */
            ticks.count = 0;
            linear_ticks(axis, 2 * wanted, &ticks);
        }
    }
    const Lettering style = {.size = 8.5,
                             .align = vertical ? 1 : 0.5,
                             .room = !axis.categories ? 0
                                     : vertical       ? 44
                                                      : box.width / ticks.count};
    double widest = 0;
    for (int i = 0; i < ticks.count; i++) {
        const double at = vertical ? chart_y(chart, ticks.at[i]) : chart_x(chart, ticks.at[i]);
        if (vertical)
            segment(chart->pen, box.left, at, box.width, 0);
        else
            segment(chart->pen, at, box.top, 0, box.height);
        stroke(chart->pen, pale, 0.5);
        widest = fmax(widest, draw_text(chart->pen, vertical ? box.left - 4 : at,
                                        vertical ? at : box.top + box.height + 9, style, grey,
                                        ticks.labels[i]));
    }
    return widest;
}

Chart chart_begin(cairo_t *pen, Box box, const char *title, Axis x, Axis y) {
    Chart chart = {pen, box, x, y};
    draw_ticks(&chart, false);
    double tick_width = draw_ticks(&chart, true);
    cairo_rectangle(pen, box.left, box.top, box.width, box.height);
    stroke(pen, grey, 0.6);
    if (title)
        draw_text(pen, box.left, box.top - 11,
                  (Lettering){.size = 10.5, .bold = true, .room = box.width + 10}, ink, title);
    if (x.label)
        draw_text(pen, box.left + box.width / 2, box.top + box.height + 24,
                  (Lettering){.size = 9.5, .align = 0.5, .room = box.width}, ink, x.label);
    if (y.label)
        draw_text(pen, box.left - tick_width - 13, box.top + box.height / 2,
                  (Lettering){.size = 9.5, .align = 0.5, .room = box.height, .upright = true}, ink,
                  y.label);
    return chart;
}

static void clip_to(const Chart *chart) {
    cairo_save(chart->pen);
    cairo_rectangle(chart->pen, chart->box.left, chart->box.top, chart->box.width,
                    chart->box.height);
    cairo_clip(chart->pen);
}

static void extend_path(const Chart *chart, const double *x, const double *y, int64_t i) {
    if (isnan(y[i]))
        cairo_new_sub_path(chart->pen);
    else
        cairo_line_to(chart->pen, chart_x(chart, x ? x[i] : (double)(i + 1)), chart_y(chart, y[i]));
}

void chart_line(const Chart *chart, const double *x, const double *y, int64_t count, Colour colour,
                double width) {
    clip_to(chart);
    for (int64_t i = 0; i < count; i++)
        extend_path(chart, x, y, i);
    stroke(chart->pen, colour, width);
    cairo_restore(chart->pen);
}

void chart_dashes(const Chart *chart, const double *x, const double *y, int64_t count,
                  Colour colour) {
    cairo_set_dash(chart->pen, (double[]){4, 3}, 2, 0);
    chart_line(chart, x, y, count,
               (Colour){0.6 * colour.red, 0.6 * colour.green, 0.6 * colour.blue, 1}, 1);
    cairo_set_dash(chart->pen, NULL, 0, 0);
}

void chart_band(const Chart *chart, const double *x, const double *low, const double *high,
                int64_t count, Colour colour) {
    clip_to(chart);
    for (int64_t i = 0; i < count; i++)
        extend_path(chart, x, low, i);
    for (int64_t i = count - 1; i >= 0; i--)
        extend_path(chart, x, high, i);
    set_colour(chart->pen, colour);
    cairo_fill(chart->pen);
    cairo_restore(chart->pen);
}

void chart_bars(const Chart *chart, const double *low, const double *high, int64_t count,
                Colour colour, double width) {
    const double shortest_seen = 0.1;
    clip_to(chart);
    for (int64_t i = 0; i < count; i++) {
        const double from = low ? low[i] : 0, y = chart_y(chart, from),
                     down = chart_y(chart, high[i]) - y;
        if (!isnan(from + high[i]) && fabs(down) >= shortest_seen)
            segment(chart->pen, chart_x(chart, (double)(i + 1)), y, 0, down);
    }
    stroke(chart->pen, colour, width);
    cairo_restore(chart->pen);
}

void chart_dot(const Chart *chart, double x, double y, Colour colour, double radius) {
    if (isnan(x + y) || fabs(axis_share(chart->x, x) - 0.5) > 0.5 ||
        fabs(axis_share(chart->y, y) - 0.5) > 0.5)
        return;
    cairo_arc(chart->pen, chart_x(chart, x), chart_y(chart, y), radius, 0, 2 * M_PI);
    set_colour(chart->pen, colour);
    cairo_fill(chart->pen);
}

static void stroke_dashed(cairo_t *pen) {
    cairo_set_dash(pen, (double[]){4, 3}, 2, 0);
    stroke(pen, grey, 0.8);
    cairo_set_dash(pen, NULL, 0, 0);
}

void chart_level(const Chart *chart, double y, const char *label) {
    const Box box = chart->box;
    segment(chart->pen, box.left, chart_y(chart, y), box.width, 0);
    stroke_dashed(chart->pen);
    const bool has_room_below = chart_y(chart, y) + 16 < box.top + box.height;
    if (label)
        draw_text(chart->pen, box.left + box.width - 4,
                  chart_y(chart, y) + (has_room_below ? 8 : -8),
                  (Lettering){.size = 8.5, .align = 1}, grey, label);
}

void chart_marker(const Chart *chart, double x, const char *label) {
    segment(chart->pen, chart_x(chart, x), chart->box.top, 0, chart->box.height);
    stroke_dashed(chart->pen);
    if (label)
        draw_text(chart->pen, chart_x(chart, x) + 4, chart->box.top + 9, (Lettering){.size = 8.5},
                  grey, label);
}

void draw_colour_bar(cairo_t *pen, Box box, Axis scale, Colour (*colour_at)(double), int steps) {
    chart_begin(pen, box, NULL, (Axis){0, 1, .bare = true}, scale);
    for (int i = 0; i < steps; i++)
        fill_box(pen,
                 (Box){box.left, box.top + box.height * (steps - 1 - i) / steps, box.width,
                       box.height / steps},
                 colour_at((i + 0.5) / steps));
}

void chart_legend(const Chart *chart, int position, Colour colour, const char *label) {
    double right = chart->box.left + chart->box.width - 6, y = chart->box.top + 10 + 13 * position;
    draw_text(chart->pen, right - 20, y, (Lettering){.size = 8.5, .align = 1}, ink, label);
    segment(chart->pen, right - 16, y, 16, 0);
    stroke(chart->pen, colour, 2);
}
