#include "plots/signals.h"

#include "plots/chart.h"

typedef struct {
    int64_t height, width, channels;
    int64_t pixel_stride, channel_stride;
} Raster;

static SignalShape squeezed(SignalShape shape) {
    SignalShape result = {0};
    for (int axis = 0; axis < shape.axes; axis++)
        if (shape.extent[axis] > 1) result.extent[result.axes++] = shape.extent[axis];
    return result;
}

static int64_t size_of(SignalShape shape) {
    int64_t size = 1;
    for (int axis = 0; axis < shape.axes; axis++)
        if (__builtin_mul_overflow(size, shape.extent[axis], &size)) return -1;
    return size;
}

planted_status choose_shape(const Call *call, const SignalShape *known, int count, int64_t length,
                            SignalShape *shape) {
    *shape = (SignalShape){1, {length}};
    for (int i = count - 1; i >= 0; i--)
        if (squeezed(known[i]).axes > 1 && size_of(known[i]) == length) *shape = known[i];
    if (!flag(call, "shape")) return PLANTED_OK;
    TRY(parse_extents("shape", flag(call, "shape"), shape));
    return size_of(*shape) == length
               ? PLANTED_OK
               : WRONG_CALL("--shape %s does not hold the %" PRId64 " numbers of a signal",
                            flag(call, "shape"), length);
}

/* Three channels, first or last, are colours; other leading axes stack. A height of 0 means that
 * the signal is better shown as a curve. */
static Raster raster_of(SignalShape given) {
    const SignalShape shape = squeezed(given);
    const int64_t *extent = shape.extent, size = size_of(shape);
    if (shape.axes == 3 && extent[0] == 3) return (Raster){extent[1], extent[2], 3, 1, size / 3};
    if (shape.axes == 3 && extent[2] == 3) return (Raster){extent[0], extent[1], 3, 3, 1};
    int64_t width = shape.axes > 1 ? extent[shape.axes - 1] : size;
    return (Raster){size / width >= 4 && size / width < 32000 && width < 32000 ? size / width : 0,
                    width, 1, 1, 0};
}

/* White at zero, blue above and vermilion below, so that signs can be read. */
static Colour shade(double level) {
    const Colour deep = level >= 0 ? (Colour){0.02, 0.16, 0.33, 1} : (Colour){0.45, 0.13, 0, 1},
                 middle = level >= 0 ? blue : vermilion;
    const double size = fmin(fabs(level), 1), turn = 0.6;
    const Colour from = size < turn ? (Colour){1, 1, 1, 1} : middle,
                 to = size < turn ? middle : deep;
    const double t = size < turn ? size / turn : (size - turn) / (1 - turn);
    return (Colour){from.red + t * (to.red - from.red), from.green + t * (to.green - from.green),
                    from.blue + t * (to.blue - from.blue), 1};
}

static uint32_t pixel_colour(const double *at, Raster raster, Axis range) {
    Colour colour = shade(*at / fmax(fmax(range.high, -range.low), 1e-300));
    if (raster.channels == 3) {
        double span = fmax(range.high - range.low, 1e-300);
        colour =
            (Colour){(at[0] - range.low) / span, (at[raster.channel_stride] - range.low) / span,
                     (at[2 * raster.channel_stride] - range.low) / span, 1};
    }
    return (uint32_t)lround(255 * colour.red) << 16 | (uint32_t)lround(255 * colour.green) << 8 |
           (uint32_t)lround(255 * colour.blue);
}

static void draw_image(cairo_t *pen, Box box, const Signal *signal, Raster raster) {
    const int64_t pixels = raster.height * raster.width;
    Axis range = EMPTY_AXIS(NULL);
    axis_include(&range, signal->values, pixels * raster.channels);
    uint32_t *colours = TAKE(uint32_t, pixels);
    for (int64_t i = 0; i < pixels; i++)
        colours[i] = pixel_colour(signal->values + i * raster.pixel_stride, raster, range);
    cairo_surface_t *image = cairo_image_surface_create_for_data(
        (unsigned char *)colours, CAIRO_FORMAT_RGB24, (int)raster.width, (int)raster.height,
        4 * (int)raster.width);
    cairo_save(pen);
    cairo_translate(pen, box.left, box.top);
    cairo_scale(pen, box.width / (double)raster.width, box.height / (double)raster.height);
    cairo_set_source_surface(pen, image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(pen), CAIRO_FILTER_NEAREST);
    cairo_paint_with_alpha(pen, signal->doubtful ? 0.18 : 1);
    cairo_restore(pen);
    cairo_surface_destroy(image);
    cairo_rectangle(pen, box.left, box.top, box.width, box.height);
    set_colour(pen, grey);
    cairo_set_line_width(pen, 0.6);
    cairo_stroke(pen);
    double middle = box.left + box.width / 2;
    if (signal->title)
        draw_text(pen, middle, box.top - 11, (Lettering){.size = 11, .align = 0.5, .bold = true},
                  ink, signal->title);
    if (signal->note)
        draw_text(pen, middle, box.top + box.height + 12,
                  (Lettering){.size = 9.5, .align = 0.5, .room = box.width + 14}, ink,
                  signal->note);
}

/* One entry of a key that grows leftwards from `right`. Returns where the next one ends. */
static double draw_key(cairo_t *pen, double right, double y, Colour colour, double thickness,
                       const char *label) {
    const double left =
        right - draw_text(pen, right, y, (Lettering){.size = 9.5, .align = 1}, ink, label) - 18;
    fill_box(pen, (Box){left, y - thickness / 2, 14, thickness}, colour);
    return left - 12;
}

static const double *band_edge(const Signal *signal, int64_t length, double side) {
    double *edge = TAKE(double, length);
    for (int64_t i = 0; i < length; i++)
        edge[i] = signal->values[i] + (signal->spread ? side * 1.96 * signal->spread[i] : 0);
    return edge;
}

static Axis range_of(const Signal *signal, int64_t length) {
    Axis y = EMPTY_AXIS(NULL);
    axis_include(&y, band_edge(signal, length, -1), length);
    axis_include(&y, band_edge(signal, length, 1), length);
    if (signal->beside) axis_include(&y, signal->beside, length);
    return axis_padded(y);
}

/* An average that is also drawn behind the `last` signal has the same colour and scale in both. */
static void draw_curve(cairo_t *pen, Box box, const Signal *signal, const Signal *last,
                       int64_t length, bool is_last_row) {
    const bool is_average = signal->values == last->beside;
    const Colour colour = faded(is_average ? grey : blue, signal->doubtful ? 0.35 : 1),
                 behind = faded(grey, signal->doubtful ? 0.5 : 0.8), band = faded(blue, 0.2);
    Chart chart =
        chart_begin(pen, box, signal->title,
                    (Axis){1, fmax(2, (double)length), .label = is_last_row ? "coordinate" : NULL},
                    range_of(is_average ? last : signal, length));
    if (signal->beside) chart_line(&chart, NULL, signal->beside, length, behind, 0.7);
    if (signal->spread)
        chart_band(&chart, NULL, band_edge(signal, length, -1), band_edge(signal, length, 1),
                   length, band);
    chart_line(&chart, NULL, signal->values, length, colour, length > 500 ? 0.6 : 1.2);
    const double y = box.top - 11;
    double right = box.left + box.width;
    if (signal->note)
        right -=
            12 + draw_text(pen, right, y, (Lettering){.size = 9.5, .align = 1}, ink, signal->note);
    if (signal->spread) right = draw_key(pen, right, y, band, 8, "95% band");
    if (signal->beside) draw_key(pen, right, y, behind, 1, "average");
}

enum { REMARK_SIZE = 8, REMARK_PITCH = 11, REMARK_MARGIN = 10 };

/* Breaks the remarks into lines, which it draws if it has a pen. Returns their height. */
static double lay_out_remarks(cairo_t *pen, Captions captions, double top, double width) {
    /* The font's letters average 0.53 of its size in width. */
    const size_t letters = (size_t)((width - 2 * REMARK_MARGIN) / (0.56 * REMARK_SIZE));
    double y = top;
    for (int64_t i = 0; i < captions.remark_count; i++)
        for (const char *rest = captions.remarks[i]; *rest; y += REMARK_PITCH) {
            const char *space = strlen(rest) > letters ? memrchr(rest, ' ', letters) : NULL;
            const int length = space ? (int)(space - rest) : (int)strlen(rest);
            if (pen)
                draw_text(pen, REMARK_MARGIN + (rest == captions.remarks[i] ? 0 : 8),
                          y + REMARK_PITCH / 2.0, (Lettering){.size = REMARK_SIZE}, ink,
                          formatted("%.*s", length, rest));
            rest += length + (space != NULL);
        }
    return y - top + (y > top ? 6 : 0);
}

planted_status plot_signals(const char *path, Captions captions, const Signal *signals, int count,
                            SignalShape shape) {
    const char *heading = captions.heading;
    const Raster raster = raster_of(shape);
    const bool images = raster.height > 0, titled = signals[0].title != NULL;
    const int columns = images                 ? (count <= 5 ? count
                                                  : titled   ? 4
                                                             : 8)
                        : count > 8 && !titled ? 2
                                               : 1,
              rows = (count + columns - 1) / columns;
    Box cell = {52, titled ? 26 : 10, columns > 1 ? 280 : 520, 92};
    double gap = 18, below = 18;
    if (images) {
        cell = (Box){8, titled ? 26 : 8, titled ? 150 : 80, 0};
        cell.height = cell.width * fmax(0.2, fmin((double)raster.height / (double)raster.width, 3));
        gap = 8;
        below = titled ? 22 : 0;
    }
    const double across = cell.left + cell.width + (titled || !images ? gap : 0),
                 down = cell.top + cell.height + below;
    const double top = heading ? 26 : 0, width = fmax(columns * across + 8, heading ? 420 : 0),
                 left = (width - columns * across - (titled ? 0 : 8)) / 2;
    Figure figure;
    const double bottom = top + rows * down + (images ? 8 : 20);
    TRY(figure_open(path, width, bottom + lay_out_remarks(NULL, captions, bottom, width), &figure));
    lay_out_remarks(figure.pen, captions, bottom, width);
    if (heading)
        draw_text(figure.pen, width / 2, 15,
                  (Lettering){.size = 11, .align = 0.5, .room = width - 8}, ink, heading);
    for (int i = 0; i < count; i++) {
        int row = i / columns, column = i % columns;
        Box box = {left + cell.left + column * across, top + cell.top + row * down, cell.width,
                   cell.height};
        if (images)
            draw_image(figure.pen, box, &signals[i], raster);
        else
            draw_curve(figure.pen, box, &signals[i], &signals[count - 1], size_of(shape),
                       row == rows - 1);
    }
    return figure_close(&figure);
}
