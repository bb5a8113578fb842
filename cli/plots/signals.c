#include "plots/signals.h"

#include "plots/chart.h"

enum { DETAIL_PITCH = 13 };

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

static void caption_image(cairo_t *pen, Box box, const Signal *signal) {
    const double middle = box.left + box.width / 2, scale = box.width / 150, room = box.width + 14;
    const char *const lines[] = {signal->note, signal->detail};
    double y = box.top + box.height + 12;
    if (signal->title)
        draw_text(pen, middle, box.top - 11,
                  (Lettering){.size = 11 * scale, .align = 0.5, .room = room, .bold = true}, ink,
                  signal->title);
    for (int i = 0; i < COUNT_OF(lines); i++) {
        if (!lines[i]) continue;
        draw_text(pen, middle, y, (Lettering){.size = 9.5 * scale, .align = 0.5, .room = room}, ink,
                  lines[i]);
        y += DETAIL_PITCH;
    }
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
    caption_image(pen, box, signal);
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
    if (signal->stems) axis_include(&y, (double[]){0}, 1);
    return axis_padded(y);
}

/* A stem for each entry, with a dot on those of at least a fifth of the largest. */
static void draw_stems(const Chart *chart, const Signal *signal, int64_t length, Colour colour) {
    const double *values = signal->values;
    double largest = 0;
    for (int64_t i = 0; i < length; i++)
        largest = fmax(largest, fabs(values[i]));
    chart_line(chart, (double[]){chart->x.low, chart->x.high}, (double[]){0, 0}, 2, colour, 0.6);
    chart_bars(chart, NULL, values, length, colour, 0.8);
    for (int64_t i = 0; i < length; i++)
        if (5 * fabs(values[i]) >= largest)
            chart_dot(chart, (double)(i + 1), values[i], colour, 1.8);
}

static Colour band_colour(void) {
    return faded(blue, 0.2);
}

static Colour average_colour(const Signal *signal) {
    return faded(grey, signal->doubtful ? 0.5 : 0.8);
}

/* The title and the note share a line, and so do the detail and the keys. */
static void caption_curve(cairo_t *pen, Box box, const Signal *signal) {
    const double y = box.top - 11, title_y = y - (signal->detail ? DETAIL_PITCH : 0);
    double right = box.left + box.width;
    if (signal->title)
        draw_text(pen, box.left, title_y, (Lettering){.size = 10.5, .bold = true}, ink,
                  signal->title);
    if (signal->note) {
        const double width =
            draw_text(pen, right, title_y, (Lettering){.size = 9.5, .align = 1}, ink, signal->note);
        if (!signal->detail) right -= width + 12;
    }
    if (signal->detail) draw_text(pen, box.left, y, (Lettering){.size = 9.5}, ink, signal->detail);
    if (signal->spread) right = draw_key(pen, right, y, band_colour(), 8, "95% band");
    if (signal->beside) draw_key(pen, right, y, average_colour(signal), 1, "average");
}

/* An average that is also drawn behind the `last` signal has the same colour and scale in both. */
static void draw_curve(cairo_t *pen, Box box, const Signal *signal, const Signal *last,
                       int64_t length, bool is_last_row) {
    const bool is_average = signal->values == last->beside;
    const Colour colour = faded(is_average ? grey : blue, signal->doubtful ? 0.35 : 1);
    const double *low = band_edge(signal, length, -1), *high = band_edge(signal, length, 1);
    const Axis x = {1, fmax(2, (double)length), .label = is_last_row ? "coordinate" : NULL};
    const Chart chart =
        chart_begin(pen, box, NULL, x, range_of(is_average ? last : signal, length));
    if (signal->beside)
        chart_line(&chart, NULL, signal->beside, length, average_colour(signal), 0.7);
    if (signal->stems) {
        if (signal->spread) chart_bars(&chart, low, high, length, band_colour(), 2.5);
        draw_stems(&chart, signal, length, colour);
    } else {
        if (signal->spread) chart_band(&chart, NULL, low, high, length, band_colour());
        chart_line(&chart, NULL, signal->values, length, colour, length > 500 ? 0.6 : 1.2);
    }
    caption_curve(pen, box, signal);
}

/* Panels shrink as more of them share a row. */
static Box cell_of(Raster raster, int columns, bool titled) {
    if (raster.height == 0)
        return (Box){52, titled ? 26 : 10, columns > 1 ? 280 : 520,
                     titled && columns > 1 ? 76 : 92};
    const double width = !titled ? 80 : columns > 5 ? 128 : 150;
    return (Box){8, titled ? 26 : 8, width,
                 width * fmax(0.2, fmin((double)raster.height / (double)raster.width, 3))};
}

static bool has_details(const SignalGrid *grid, int row) {
    for (int i = row * grid->columns; i < (row + 1) * grid->columns && i < grid->count; i++)
        if (grid->signals[i].detail) return true;
    return false;
}

/* Draws the panels if it has a pen. Returns the space that they take. */
static Box lay_out_grid(cairo_t *pen, const SignalGrid *grid, double left, double top) {
    const Raster raster = raster_of(grid->shape);
    const int columns = grid->columns, count = grid->count;
    bool titled = false;
    for (int i = 0; i < count; i++)
        titled |= grid->signals[i].title != NULL;
    const bool images = raster.height > 0;
    const Box cell = cell_of(raster, columns, titled);
    const double across = cell.left + cell.width +
                          (!images  ? 18
                           : titled ? 8
                                    : 0),
                 below = !images  ? 18
                         : titled ? 22
                                  : 0;
    double y = top;
    for (int first = 0; first < count; first += columns) {
        const double detail = has_details(grid, first / columns) ? DETAIL_PITCH : 0;
        for (int i = first; pen && i < first + columns && i < count; i++) {
            const Signal *signal = &grid->signals[i];
            const Box box = {left + (titled ? 4 : 0) + cell.left + (i - first) * across,
                             y + cell.top + (images ? 0 : detail), cell.width, cell.height};
            if (signal->values && images) draw_image(pen, box, signal, raster);
            if (signal->values && !images)
                draw_curve(pen, box, signal, &grid->signals[count - 1], size_of(grid->shape),
                           i + columns >= count);
        }
        y += cell.top + cell.height + detail + below;
    }
    return (Box){left, top, columns * across + 8, y - top + (images ? 8 : 20)};
}

bool is_drawn_as_image(SignalShape shape) {
    return raster_of(shape).height > 0;
}

int usual_columns(const Signal *signals, int count, SignalShape shape) {
    const bool titled = signals[0].title != NULL;
    if (!is_drawn_as_image(shape)) return count > 8 && !titled ? 2 : 1;
    return count <= 5 ? count : titled ? 4 : 8;
}

Box grid_size(const SignalGrid *grid) {
    return grid->count ? lay_out_grid(NULL, grid, 0, 0) : (Box){0};
}

void draw_grid(cairo_t *pen, const SignalGrid *grid, double left, double top) {
    lay_out_grid(pen, grid, left, top);
}

planted_status plot_signals(const char *path, Captions captions, const Signal *signals, int count,
                            SignalShape shape) {
    const SignalGrid grid = {signals, count, usual_columns(signals, count, shape), shape};
    Box body = grid_size(&grid);
    Figure figure;
    TRY(page_open(path, captions, &body, &figure));
    draw_grid(figure.pen, &grid, body.left, body.top);
    return figure_close(&figure);
}
