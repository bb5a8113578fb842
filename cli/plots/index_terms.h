/* The panels of a table fit that is a sum of terms, or whose columns are an image or a spectrum. */
#ifndef PLANTED_CLI_PLOTS_INDEX_TERMS_H
#define PLANTED_CLI_PLOTS_INDEX_TERMS_H

#include "call.h"
#include "plots/chart.h"

/* An even sample of the points, fainter if they are many. */
void draw_scatter(const Chart *chart, const double *x, const double *y, int64_t count);

/* One of the result's directions, in its shape. */
void draw_field(cairo_t *pen, Box box, const Call *call, int64_t direction, Colour colour);

/* Each model that was tried, by its held-out R^2. */
void draw_trials(cairo_t *pen, Box box, const Call *call, Colour colour);

/* A sum has a panel for each field, each term and each logarithm, in that order. */
int64_t term_panel_count(const Call *call);
void draw_term_panel(cairo_t *pen, Box box, const Call *call, int64_t panel, Colour colour);

#endif
