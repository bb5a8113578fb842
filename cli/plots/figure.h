/* A page to draw on, saved as PNG, SVG or PDF by its ending. Lengths are in points. */
#ifndef PLANTED_CLI_PLOTS_FIGURE_H
#define PLANTED_CLI_PLOTS_FIGURE_H

#include "support.h"

#include <cairo.h>
#include <stdio.h>

typedef struct {
    double red, green, blue, opacity;
} Colour;

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
extern const Colour ink, white, grey, pale, blue, orange, vermilion, green;

static inline Colour faded(Colour colour, double opacity) {
    colour.opacity = opacity;
    return colour;
}

typedef struct {
    double left, top, width, height;
} Box;

typedef struct {
    cairo_t *pen;
    const char *path;
    FILE *stream;
} Figure;

planted_status figure_open(const char *path, double width, double height, Figure *figure);
planted_status figure_close(Figure *figure);

void set_colour(cairo_t *pen, Colour colour);
/* Boxes that touch leave no seam. */
void fill_box(cairo_t *pen, Box box, Colour colour);

/* From white at 0 to deep blue at 1. */
Colour ramp_colour(double level);
/* Each series has a colour and a symbol, so that it can also be told apart in grey. */
Colour series_colour(int series);
void draw_symbol(cairo_t *pen, double x, double y, int series);

typedef struct {
    double size;
    double align; /* 0 left, 0.5 centred, 1 right */
    double room;  /* longer text is cut short; 0 for no limit */
    bool bold, upright;
} Lettering;

/* `y` is the middle of the line. Returns the width drawn. */
double draw_text(cairo_t *pen, double x, double y, Lettering style, Colour colour,
                 const char *text);

#endif
