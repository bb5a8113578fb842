/* Signals side by side: as images where they have that shape, and as curves otherwise. */
#ifndef PLANTED_CLI_PLOTS_SIGNALS_H
#define PLANTED_CLI_PLOTS_SIGNALS_H

#include "inputs.h"
#include "plots/page.h"

typedef struct {
    const char *title, *note; /* either may be NULL */
    const double *values;     /* NULL leaves its place in a grid empty */
    const double *spread;     /* a standard deviation for each entry, or NULL */
    const double *beside;     /* the samples' average, to draw in grey behind a curve, or NULL */
    const char *detail;       /* a second note, or NULL */
    bool doubtful;            /* drawn faintly, because it is no finding */
    bool stems;               /* drawn as stems, in place of a curve */
} Signal;

/* Signals in reading order. */
typedef struct {
    const Signal *signals;
    int count, columns;
    SignalShape shape;
} SignalGrid;

bool is_drawn_as_image(SignalShape shape);
int usual_columns(const Signal *signals, int count, SignalShape shape);

/* With its titles and margins. */
Box grid_size(const SignalGrid *grid);
void draw_grid(cairo_t *pen, const SignalGrid *grid, double left, double top);

/* A page of signals alone. */
planted_status plot_signals(const char *path, Captions captions, const Signal *signals, int count,
                            SignalShape shape);

/* The user's --shape, or else the first of `known` that has several axes, or else a flat one. */
planted_status choose_shape(const Call *call, const SignalShape *known, int count, int64_t length,
                            SignalShape *shape);

#define SHAPE_FLAG \
    { "shape", FLAG_VALUE, "HxW", "Draw signals as images of this shape, such as 28x28" }

#endif
