#include "plots/figure.h"

#include "outputs.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>

const Colour ink = {0.1, 0.1, 0.1, 1}, white = {1, 1, 1, 1}, grey = {0.45, 0.45, 0.45, 1},
             pale = {0.9, 0.9, 0.9, 1};
const Colour blue = {0, 0.447, 0.698, 1}, orange = {0.902, 0.624, 0, 1},
             vermilion = {0.835, 0.369, 0, 1}, green = {0, 0.62, 0.451, 1};

enum { PIXELS_PER_POINT = 2 };

static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned int size) {
    fwrite(bytes, 1, size, stream); /* closing the stream reports any failure */
    return CAIRO_STATUS_SUCCESS;
}

static bool is_png(const Figure *figure) {
    return !listed(".svg|.pdf", ending_of(figure->path));
}

planted_status figure_open(const char *path, double width, double height, Figure *figure) {
    figure->path = path;
    TRY(output_open(path, &figure->stream));
    cairo_surface_t *surface = NULL;
    if (is_png(figure))
        surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)(width * PIXELS_PER_POINT),
                                             (int)(height * PIXELS_PER_POINT));
    else if (listed(".svg", ending_of(path)))
        surface = cairo_svg_surface_create_for_stream(write_bytes, figure->stream, width, height);
    else
        surface = cairo_pdf_surface_create_for_stream(write_bytes, figure->stream, width, height);
    figure->pen = cairo_create(surface);
    cairo_surface_destroy(surface);
    if (is_png(figure)) cairo_scale(figure->pen, PIXELS_PER_POINT, PIXELS_PER_POINT);
    cairo_set_source_rgb(figure->pen, 1, 1, 1);
    cairo_paint(figure->pen);
    cairo_set_line_join(figure->pen, CAIRO_LINE_JOIN_ROUND);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(figure->pen, options);
    cairo_font_options_destroy(options);
    return PLANTED_OK;
}

planted_status figure_close(Figure *figure) {
    cairo_surface_t *surface = cairo_get_target(figure->pen);
    cairo_status_t drawn = cairo_status(figure->pen);
    if (drawn == CAIRO_STATUS_SUCCESS && is_png(figure))
        drawn = cairo_surface_write_to_png_stream(surface, write_bytes, figure->stream);
    cairo_surface_finish(surface);
    cairo_destroy(figure->pen);
    TRY(output_close(figure->path, figure->stream));
    if (drawn == CAIRO_STATUS_SUCCESS) return PLANTED_OK;
    return FAIL(PLANTED_IO_FAILED, "cannot draw %s: %s", figure->path,
                cairo_status_to_string(drawn));
}

void set_colour(cairo_t *pen, Colour colour) {
    cairo_set_source_rgba(pen, colour.red, colour.green, colour.blue, colour.opacity);
}

void fill_box(cairo_t *pen, Box box, Colour colour) {
    cairo_set_antialias(pen, CAIRO_ANTIALIAS_NONE);
    cairo_rectangle(pen, box.left, box.top, box.width, box.height);
    set_colour(pen, colour);
    cairo_fill(pen);
    cairo_set_antialias(pen, CAIRO_ANTIALIAS_DEFAULT);
}

Colour ramp_colour(double level) {
    const double t = fmax(0, fmin(1 - level, 1));
    return (Colour){0.02 + 0.98 * t * t, 0.16 + 0.84 * t, 0.36 + 0.64 * sqrt(t), 1};
}

Colour series_colour(int series) {
    const Colour colours[] = {
        blue, vermilion, green, orange, {0.8, 0.475, 0.655, 1}, {0.337, 0.706, 0.914, 1}, ink};
    return colours[series % COUNT_OF(colours)];
}

void draw_symbol(cairo_t *pen, double x, double y, int series) {
    static const struct {
        int corners;
        double turn, radius;
    } shapes[] = {{16, 0, 2.8}, {4, 0.125, 3.5}, {3, 0.75, 3.9}, {4, 0, 3.6}, {3, 0.25, 3.9}};
    const int shape = series % COUNT_OF(shapes);
    for (int i = 0; i < shapes[shape].corners; i++) {
        const double angle = 2 * M_PI * (shapes[shape].turn + (double)i / shapes[shape].corners);
        cairo_line_to(pen, x + shapes[shape].radius * cos(angle),
                      y + shapes[shape].radius * sin(angle));
    }
    set_colour(pen, series_colour(series));
    cairo_fill(pen);
}

static double width_of(cairo_t *pen, const char *text) {
    cairo_text_extents_t extents;
    cairo_text_extents(pen, text, &extents);
    return extents.x_advance;
}

static const char *shortened(cairo_t *pen, const char *text, double room) {
    const char *shown = text;
    for (int length = (int)strnlen(text, 200);
         room > 0 && length > 1 && width_of(pen, shown) > room;) {
        do
            length--;
        while (length > 0 && (text[length] & 0xC0) == 0x80); /* never inside a character */
        shown = formatted("%.*s\xE2\x80\xA6", length, text);
    }
    return shown;
}

double draw_text(cairo_t *pen, double x, double y, Lettering style, Colour colour,
                 const char *text) {
    cairo_save(pen);
    cairo_select_font_face(pen, "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL,
                           style.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(pen, style.size);
    text = shortened(pen, text, style.room);
    double width = width_of(pen, text);
    cairo_translate(pen, x, y);
    if (style.upright) cairo_rotate(pen, -M_PI_2);
    cairo_move_to(pen, -style.align * width, 0.35 * style.size);
    set_colour(pen, colour);
    cairo_show_text(pen, text);
    cairo_new_path(pen);
    cairo_restore(pen);
    return width;
}
