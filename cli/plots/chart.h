/* A pair of axes, and what can be drawn on it. NaN leaves a gap. */
#ifndef PLANTED_CLI_PLOTS_CHART_H
#define PLANTED_CLI_PLOTS_CHART_H

#include "plots/figure.h"

#include <math.h>

typedef struct {
    double low, high;
    const char *label;
    bool bare; /* no ticks */
    bool logarithmic;
    const char *const *categories; /* if not NULL, the names of the places 0, 1, ... */
} Axis;

#define EMPTY_AXIS(name) ((Axis){INFINITY, -INFINITY, .label = (name)})

void axis_include(Axis *axis, const double *values, int64_t count);

/* Leaves a little room around the data. */
Axis axis_padded(Axis axis);
/* 0 at the axis's low end and 1 at its high one. */
double axis_share(Axis axis, double value);

static inline Axis category_axis(const char *const *names, int64_t count, const char *label) {
    return (Axis){-0.5, (double)count - 0.5, label, .categories = names};
}

typedef struct {
    cairo_t *pen;
    Box box;
    Axis x, y;
} Chart;

/* `box` is the plotting area: the title, ticks and labels go around it. */
Chart chart_begin(cairo_t *pen, Box box, const char *title, Axis x, Axis y);

double chart_x(const Chart *chart, double x);
double chart_y(const Chart *chart, double y);

/* With `x` NULL, the points are numbered from 1. */
void chart_line(const Chart *chart, const double *x, const double *y, int64_t count, Colour colour,
                double width);
void chart_dashes(const Chart *chart, const double *x, const double *y, int64_t count,
                  Colour colour);
void chart_band(const Chart *chart, const double *x, const double *low, const double *high,
                int64_t count, Colour colour);
/* An upright line at each of 1, 2, ..., from `low` or else from zero. */
void chart_bars(const Chart *chart, const double *low, const double *high, int64_t count,
                Colour colour, double width);
void chart_dot(const Chart *chart, double x, double y, Colour colour, double radius);

/* A dashed line across the chart, at a height or at a position. */
void chart_level(const Chart *chart, double y, const char *label);
void chart_marker(const Chart *chart, double x, const char *label);

/* A scale for colours, which `colour_at` gives from 0 to 1, in so many steps. */
void draw_colour_bar(cairo_t *pen, Box box, Axis scale, Colour (*colour_at)(double), int steps);
/* Entry number `position` of a legend in the top right corner. */
void chart_legend(const Chart *chart, int position, Colour colour, const char *label);

#endif
