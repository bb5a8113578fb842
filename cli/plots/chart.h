/* A pair of axes, and what can be drawn on it. NaN leaves a gap. */
#ifndef PLANTED_CLI_PLOTS_CHART_H
#define PLANTED_CLI_PLOTS_CHART_H

#include "plots/figure.h"

#include <math.h>

typedef struct {
    double low, high;
    const char *label;
    bool bare; /* no ticks */
} Axis;

#define EMPTY_AXIS(name) ((Axis){INFINITY, -INFINITY, name, false})

void axis_include(Axis *axis, const double *values, int64_t count);

/* Leaves a little room around the data. */
Axis axis_padded(Axis axis);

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
void chart_band(const Chart *chart, const double *x, const double *low, const double *high,
                int64_t count, Colour colour);
void chart_dot(const Chart *chart, double x, double y, Colour colour, double radius);

/* A dashed line across the chart, at a height or at a position. */
void chart_level(const Chart *chart, double y, const char *label);
void chart_marker(const Chart *chart, double x, const char *label);

/* Entry number `position` of a legend in the top right corner. */
void chart_legend(const Chart *chart, int position, Colour colour, const char *label);

#endif
