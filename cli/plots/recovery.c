#include "plots/recovery.h"

#include "components.h"
#include "plots/chart.h"
#include "plots/estimates.h"
#include "report.h"

enum { DOTS_MAX = 4000 };

/* A chart's place, and its plotting area within that. */
enum { PLACE_WIDTH = 280, PLACE_HEIGHT = 196, PLACE_WIDTH_MAX = 420, CHARTS_MAX = 2 };
static const Box margins = {56, 26, 56 + 20, 26 + 40};

/* Over a wider ratio, a linear axis would press the noise's eigenvalues against the edge. */
static const double linear_ratio_max = 8;

typedef void ChartDrawer(cairo_t *pen, Box box, const Call *call);

planted_status ask_for_picture(planted_options *options) {
    if (!same(planted_options_get(options, "strength"), "steady")) {
        TRY(planted_options_set(options, "with-pca", "true", &failure));
        TRY(planted_options_set(options, "with-spectrum", "true", &failure));
    }
    return same(planted_options_get(options, "model"), "wigner")
               ? PLANTED_OK
               : planted_options_set(options, "with-scores", "true", &failure);
}

static void draw_spectrum(cairo_t *pen, Box box, const Call *call) {
    int64_t count = 0;
    const double *values = vector(call, "eigenvalues", &count), edge = number(call, "noise_edge");
    const char **ranks = TAKE(const char *, count);
    for (int64_t i = 0; i < count; i++)
        ranks[i] = formatted("%" PRId64, i + 1);
    Axis y = EMPTY_AXIS("eigenvalue over noise");
    y.logarithmic = values[0] > linear_ratio_max * edge;
    axis_include(&y, values, count);
    axis_include(&y, &edge, 1);
    const Chart chart =
        chart_begin(pen, box, "Spectrum", category_axis(ranks, count, "rank"), axis_padded(y));
    chart_level(&chart, edge, NULL);
    draw_text(pen, box.left + box.width, box.top - 11, (Lettering){.size = 9.5, .align = 1}, ink,
              "dashes: the noise's edge");
    for (int64_t i = 0; i < count; i++)
        chart_dot(&chart, (double)i, values[i], values[i] > edge ? blue : grey,
                  count > 30 ? 1.6 : 2.6);
}

/* Every `stride`-th entry of a column; column -1 has the rows' numbers. */
static const double *thinned_column(const planted_matrix *matrix, int64_t column, int64_t stride,
                                    int64_t count) {
    double *values = TAKE(double, count);
    for (int64_t i = 0; i < count; i++)
        values[i] =
            column < 0 ? (double)(i * stride + 1) : planted_matrix_at(matrix, i * stride, column);
    return values;
}

/* One component's against the sample's number, or else the second's against the first's. */
static void draw_scores(cairo_t *pen, Box box, const Call *call) {
    const planted_matrix scores = planted_result_matrix(call->result, "scores");
    const int shown = scores.columns > 1;
    const int64_t stride = (scores.rows + DOTS_MAX - 1) / DOTS_MAX,
                  count = (scores.rows + stride - 1) / stride;
    const double *across = thinned_column(&scores, shown - 1, stride, count),
                 *up = thinned_column(&scores, shown, stride, count);
    Axis x = EMPTY_AXIS(shown ? "component 1" : "sample"),
         y = EMPTY_AXIS(shown ? "component 2" : "strength");
    axis_include(&x, across, count);
    axis_include(&y, up, count);
    const Chart chart = chart_begin(pen, box, "Scores", axis_padded(x), axis_padded(y));
    const Colour colour = faded(component_at(call, shown).doubtful ? grey : blue, 0.5);
    for (int64_t i = 0; i < count; i++)
        chart_dot(&chart, across[i], up[i], colour, count > 1000 ? 1 : 1.6);
    if (stride > 1)
        draw_text(pen, box.left + box.width, box.top - 11, (Lettering){.size = 9.5, .align = 1},
                  ink, formatted("1 sample in %" PRId64, stride));
}

static int choose_charts(const Call *call, ChartDrawer **charts) {
    int count = 0;
    if (vector(call, "eigenvalues", NULL)) charts[count++] = draw_spectrum;
    if (planted_result_matrix(call->result, "scores").columns > 0) charts[count++] = draw_scores;
    return count;
}

/* The basis, the noise model unless it is the plain one, and every warning. */
static Captions captions(const Call *call) {
    int64_t count = 0, used = 0;
    const char *const *warnings = planted_result_texts(call->result, "warnings", &count);
    const char **remarks = TAKE(const char *, count + 4);
    if (basis_meaning(call)) remarks[used++] = formatted("The basis is %s", basis_meaning(call));
    if (basis_meaning(call) && flag(call, "truth"))
        remarks[used++] =
            formatted("Mean cosine of the truths with the estimates' span: %.2f%s",
                      number(call, "span_cosine"),
                      isnan(number(call, "pca_span_cosine"))
                          ? ""
                          : formatted("; with PCA's: %.2f", number(call, "pca_span_cosine")));
    if (!same(text(call, "noise_summary"), "white"))
        remarks[used++] = formatted("Noise: %s", text(call, "noise_summary"));
    if (number(call, "missing_cells") > 0)
        remarks[used++] = formatted("Missing cells: %.0f", number(call, "missing_cells"));
    for (int64_t i = 0; i < count; i++)
        remarks[used++] = formatted("Warning: %s", warnings[i]);
    return (Captions){text(call, "finding"), remarks, used};
}

/* Places are relative to the body. */
typedef struct {
    Box body, grid, first_chart;
    bool is_beside; /* the charts form a column on the right, and not a row below */
} Layout;

/* The charts go beside a block of images that is taller than it is wide, to keep the page short. */
static Layout lay_out(const SignalGrid *signals, int charts) {
    const Box grid = grid_size(signals);
    if (charts && is_drawn_as_image(signals->shape) && signals->count > signals->columns &&
        grid.height > 0.8 * grid.width) {
        const double height = fmax(PLACE_HEIGHT, fmin(grid.height / charts, PLACE_WIDTH));
        return (Layout){{0, 0, grid.width + PLACE_WIDTH, fmax(grid.height, charts * height)},
                        grid,
                        {grid.width, 0, PLACE_WIDTH, height},
                        true};
    }
    const double each = fmax(PLACE_WIDTH,
                             fmin((grid.width > 0 ? grid.width : INFINITY) / fmax(1, charts),
                                  PLACE_WIDTH_MAX)),
                 width = fmax(grid.width, charts * each);
    return (Layout){{0, 0, width, grid.height + (charts ? PLACE_HEIGHT : 0)},
                    {(width - grid.width) / 2, 0, grid.width, grid.height},
                    {(width - charts * each) / 2, grid.height, each, PLACE_HEIGHT},
                    false};
}

planted_status plot_recovery(const Call *call, planted_matrix truths, SignalShape shape) {
    const SignalGrid signals = arrange_estimates(call, truths, shape);
    ChartDrawer *charts[CHARTS_MAX];
    const int count = choose_charts(call, charts);
    Layout layout = lay_out(&signals, count);
    Figure figure;
    TRY(page_open(flag(call, "plot"), captions(call), &layout.body, &figure));
    cairo_translate(figure.pen, layout.body.left, layout.body.top);
    draw_grid(figure.pen, &signals, layout.grid.left, layout.grid.top);
    const Box place = layout.first_chart;
    for (int i = 0; i < count; i++)
        charts[i](figure.pen,
                  (Box){place.left + margins.left + (layout.is_beside ? 0 : i * place.width),
                        place.top + margins.top + (layout.is_beside ? i * place.height : 0),
                        place.width - margins.width, place.height - margins.height},
                  call);
    return figure_close(&figure);
}
