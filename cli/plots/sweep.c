#include "plots/sweep.h"

#include "plots/trajectories.h"
#include "sweeps.h"

#include <stdlib.h>

enum { PANELS_MAX = 16, SERIES_MAX = 24, LEGEND_WIDTH = 190 };

/* The distinct texts among the cells', in order of appearance. */
typedef struct {
    int64_t count, *of_cell;
    const char **names;
} Groups;

static Groups group_cells(const char **texts, int64_t cells) {
    Groups groups = {0, TAKE(int64_t, cells), TAKE(const char *, cells)};
    json_t *known = must(json_object());
    for (int64_t c = 0; c < cells; c++) {
        if (!json_object_get(known, texts[c])) {
            json_object_set_new(known, texts[c], json_integer(groups.count));
            groups.names[groups.count++] = texts[c];
        }
        groups.of_cell[c] = json_integer_value(json_object_get(known, texts[c]));
    }
    json_decref(known);
    return groups;
}

static Groups group_by(const planted_result *sweep, const char *key) {
    const char **texts = TAKE(const char *, cell_count(sweep));
    for (int64_t c = 0; c < cell_count(sweep); c++)
        texts[c] = cell_setting(sweep, c, key);
    return group_cells(texts, cell_count(sweep));
}

/* NaN for a word. */
static double number_in(const char *text) {
    char *end = NULL;
    const double value = strtod(text, &end);
    return end > text && !*end ? value : NAN;
}

static const char *setting_words(const char *key, const char *value) {
    return same(key, "network") || !isnan(number_in(value)) || listed("true|false", value)
               ? formatted("%s %s", key, value)
               : value;
}

/* Names each cell by the keys that the axes do not show. A number that changes with x from case
 * to case, such as the steps, is left out: it would give each point a curve of its own. */
static Groups group_series(const planted_result *sweep, const char *shown, const Groups *xs) {
    int64_t count = 0;
    const char *const *keys = planted_result_texts(sweep, "keys", &count);
    const int64_t cells = cell_count(sweep);
    const bool labelled = *cell_setting(sweep, 0, "label") && !listed(shown, "label");
    const char **names = TAKE(const char *, cells);
    for (int64_t c = 0; c < cells; c++)
        names[c] = "";
    for (int64_t k = 0; k < count; k++) {
        const Groups values = group_by(sweep, keys[k]);
        const bool in_case =
            k < (int64_t)planted_result_number(sweep, "case_keys") && !same(keys[k], "label");
        if (listed(shown, keys[k]) || values.count == 1 || (in_case && labelled)) continue;
        if (in_case && xs && !isnan(number_in(values.names[0])) && 2 * values.count > xs->count &&
            xs->count > 2)
            continue;
        for (int64_t c = 0; c < cells; c++)
            if (*values.names[values.of_cell[c]])
                names[c] = formatted("%s%s%s", names[c], *names[c] ? ", " : "",
                                     setting_words(keys[k], values.names[values.of_cell[c]]));
    }
    return group_cells(names, cells);
}

typedef struct {
    Figure figure;
    int64_t columns, rows;
    double width, height, right; /* of a panel, and where the panels end */
} Page;

static planted_status open_page(const planted_result *sweep, const char *path, int64_t panels,
                                double margin, Page *page) {
    page->columns = panels <= 3 ? panels : panels == 4 ? 2 : panels <= 6 ? 3 : 4;
    page->rows = (panels + page->columns - 1) / page->columns;
    page->width = panels == 1 ? 400 : panels <= 2 ? 290 : 190;
    page->height = panels <= 2 ? 260 : 140;
    page->right = (double)page->columns * (page->width + 72) + 8;
    TRY(figure_open(path, page->right + margin, 24 + (double)page->rows * (page->height + 62),
                    &page->figure));
    const char *title = planted_result_text(sweep, "plot_title");
    if (!title)
        title = formatted("%s sweep, %.0f trials a cell", planted_result_text(sweep, "experiment"),
                          planted_result_number(sweep, "trials"));
    draw_text(page->figure.pen, 66, 15, (Lettering){.size = 11, .room = page->right + margin - 72},
              ink, title);
    return PLANTED_OK;
}

static Box panel_box(const Page *page, int64_t panel) {
    const int64_t row = panel / page->columns, column = panel % page->columns;
    return (Box){66 + (double)column * (page->width + 72), 48 + (double)row * (page->height + 62),
                 page->width, page->height};
}

/* A statistic of the plotted measure in each cell; `part` follows "mean" or "median". */
static double *plotted(const planted_result *sweep, const char *part) {
    const char *center =
        same(planted_result_text(sweep, "plot_statistic"), "median") ? "median" : "mean";
    const char *statistic = part ? formatted("%s%s", center, part) : "theory";
    double *values = TAKE(double, cell_count(sweep));
    for (int64_t c = 0; c < cell_count(sweep); c++)
        values[c] = cell_statistic(sweep, c, planted_result_text(sweep, "plot_y"), statistic);
    return values;
}

static const char *measure_label(const planted_result *sweep) {
    char *label = formatted("%s %s", planted_result_text(sweep, "plot_statistic"),
                            planted_result_text(sweep, "plot_y"));
    for (char *c = label; (c = strchr(c, '_'));)
        *c = ' ';
    return label;
}

static Axis axis_over(const planted_result *sweep, char letter, const double *values,
                      const char *label) {
    const char *log = planted_result_text(sweep, "plot_log");
    Axis axis = EMPTY_AXIS(label);
    axis_include(&axis, values, cell_count(sweep));
    const bool is_fraction =
        letter == 'y' && axis.high <= 1 && !same(planted_result_text(sweep, "plot_y"), "error");
    axis.logarithmic = same(log, "auto") ? axis.low > 0 && axis.high >= 8 * axis.low && !is_fraction
                                         : strchr(log, letter) && axis.high > 0;
    if (axis.logarithmic) axis.low = axis.high;
    axis_include(&axis, values, cell_count(sweep));
    return axis;
}

typedef struct {
    double x;
    int64_t cell;
} Point;

static int leftmost_first(const void *a, const void *b) {
    return (((const Point *)a)->x > ((const Point *)b)->x) -
           (((const Point *)a)->x < ((const Point *)b)->x);
}

typedef struct {
    double *x, *center, *low, *high, *theory;
} Curves;

static void draw_series(const Chart *chart, const Curves *all, Point *points, int64_t count,
                        int series) {
    const Colour colour = series_colour(series);
    double *x = TAKE(double, 5 * count), *center = x + count, *low = center + count,
           *high = low + count, *theory = high + count;
    qsort(points, (size_t)count, sizeof *points, leftmost_first);
    for (int64_t i = 0; i < count; i++) {
        const int64_t c = points[i].cell;
        x[i] = points[i].x;
        center[i] = all->center[c];
        low[i] = isnan(all->low[c]) || isnan(center[i]) ? center[i] : all->low[c];
        /* A time's upper bound is missing when too many runs never arrived. */
        high[i] = isnan(all->high[c])
                      ? (isnan(all->low[c]) || isnan(center[i]) ? center[i] : INFINITY)
                      : all->high[c];
        theory[i] = isfinite(all->theory[c]) ? all->theory[c] : NAN;
        if (chart->x.categories || count == 1) {
            chart_line(chart, (double[]){x[i], x[i]}, (double[]){low[i], high[i]}, 2, colour, 1.2);
            chart_dot(chart, x[i], theory[i], faded(ink, 0.6), 1.5);
        }
    }
    if (!chart->x.categories) {
        for (int64_t i = 0; i + 1 < count; i++)
            if (!isnan(center[i] + center[i + 1]))
                chart_band(chart, x + i, low + i, high + i, 2, faded(colour, 0.18));
        chart_line(chart, x, center, count, colour, 1.5);
        chart_dashes(chart, x, theory, count, colour);
    }
    for (int64_t i = 0; i < count; i++)
        if (!isnan(center[i]))
            draw_symbol(chart->pen, chart_x(chart, x[i]), chart_y(chart, center[i]), series);
}

static void draw_legend(const Page *page, const Groups *series, const Curves *curves, int64_t cells,
                        bool is_joined) {
    cairo_t *pen = page->figure.pen;
    const Lettering style = {.size = 8.5, .room = LEGEND_WIDTH - 30};
    double y = 54;
    for (int s = 0; s < series->count && s < SERIES_MAX; s++, y += 13) {
        draw_symbol(pen, page->right + 10, y, s);
        draw_text(pen, page->right + 24, y, style, ink,
                  *series->names[s] ? series->names[s] : "measured");
    }
    if (series->count > SERIES_MAX)
        draw_text(pen, page->right + 24, y, style, grey, "the rest are not drawn");
    draw_text(pen, page->right + 2, y + 13, style, grey,
              is_joined ? "bands: 95% intervals" : "bars: 95% intervals");
    Axis theory = EMPTY_AXIS(NULL);
    axis_include(&theory, curves->theory, cells);
    if (theory.low <= theory.high)
        draw_text(pen, page->right + 2, y + 26, style, grey,
                  is_joined ? "dashes: theory" : "small dots: theory");
}

static planted_status plot_curves(const planted_result *sweep, const char *path) {
    const char *x_key = planted_result_text(sweep, "plot_x"),
               *panel_key = planted_result_text(sweep, "plot_panels");
    const int64_t cells = cell_count(sweep);
    const Groups xs = group_by(sweep, x_key), panels = group_by(sweep, panel_key),
                 series = group_series(
                     sweep, formatted("%s|%s", x_key ? x_key : "", panel_key ? panel_key : ""),
                     &xs);
    const Curves curves = {TAKE(double, cells), plotted(sweep, ""), plotted(sweep, "_low"),
                           plotted(sweep, "_high"), plotted(sweep, NULL)};
    bool is_numeric = true;
    for (int64_t c = 0; c < cells; c++)
        is_numeric &= isfinite(curves.x[c] = number_in(xs.names[xs.of_cell[c]]));
    for (int64_t c = 0; !is_numeric && c < cells; c++)
        curves.x[c] = (double)xs.of_cell[c] +
                      0.6 * ((double)series.of_cell[c] + 0.5) / (double)series.count - 0.3;
    const Axis x = is_numeric ? axis_padded(axis_over(sweep, 'x', curves.x, x_key))
                              : category_axis(xs.names, xs.count, x_key);
    Axis y = axis_over(sweep, 'y', curves.center, measure_label(sweep));
    axis_include(&y, curves.low, cells);
    axis_include(&y, curves.high, cells);
    axis_include(&y, curves.theory, cells);
    const int64_t drawn = panels.count < PANELS_MAX ? panels.count : PANELS_MAX;
    Page page;
    TRY(open_page(sweep, path, drawn, LEGEND_WIDTH, &page));
    Point *points = TAKE(Point, cells);
    for (int64_t panel = 0; panel < drawn; panel++) {
        const Chart chart = chart_begin(
            page.figure.pen, panel_box(&page, panel),
            panel_key ? setting_words(panel_key, panels.names[panel]) : NULL, x, axis_padded(y));
        for (int s = 0; s < series.count && s < SERIES_MAX; s++) {
            int64_t count = 0;
            for (int64_t c = 0; c < cells; c++)
                if (panels.of_cell[c] == panel && series.of_cell[c] == s)
                    points[count++] = (Point){curves.x[c], c};
            draw_series(&chart, &curves, points, count, s);
        }
    }
    draw_legend(&page, &series, &curves, cells, is_numeric && xs.count > 1);
    return figure_close(&page.figure);
}

static planted_status plot_phases(const planted_result *sweep, const char *path) {
    const char *x_key = planted_result_text(sweep, "plot_x"),
               *y_key = planted_result_text(sweep, "plot_phase");
    const Groups xs = group_by(sweep, x_key), ys = group_by(sweep, y_key),
                 panels = group_series(sweep, formatted("%s|%s", x_key, y_key), NULL);
    const double *values = plotted(sweep, "");
    Axis scale = axis_over(sweep, 'y', values, measure_label(sweep));
    if (scale.low >= 0 && scale.high <= 1 && !scale.logarithmic)
        scale = (Axis){0, 1, .label = scale.label};
    if (!(scale.low < scale.high)) scale = axis_padded(scale);
    const int64_t drawn = panels.count < PANELS_MAX ? panels.count : PANELS_MAX;
    Page page;
    TRY(open_page(sweep, path, drawn, 90, &page));
    for (int64_t panel = 0; panel < drawn; panel++) {
        const Chart chart = chart_begin(
            page.figure.pen, panel_box(&page, panel), panels.names[panel],
            category_axis(xs.names, xs.count, x_key), category_axis(ys.names, ys.count, y_key));
        const double width = page.width / (double)xs.count, height = page.height / (double)ys.count;
        for (int64_t c = 0; c < cell_count(sweep); c++) {
            if (panels.of_cell[c] != panel) continue;
            const double x = chart_x(&chart, (double)xs.of_cell[c]),
                         y = chart_y(&chart, (double)ys.of_cell[c]),
                         level = axis_share(scale, values[c]);
            fill_box(chart.pen, (Box){x - width / 2, y - height / 2, width, height},
                     isnan(values[c]) ? grey : ramp_colour(level));
            if (width > 36 && height > 12)
                draw_text(chart.pen, x, y, (Lettering){.size = 8, .align = 0.5},
                          level < 0.55 && !isnan(values[c]) ? ink : white,
                          isnan(values[c]) ? "none" : formatted("%.3g", values[c]));
        }
    }
    draw_colour_bar(page.figure.pen, (Box){page.right + 62, 48, 14, page.height}, scale,
                    ramp_colour, 64);
    return figure_close(&page.figure);
}

static planted_status plot_paths(const planted_result *sweep, const char *path) {
    const planted_matrix all = planted_result_matrix(sweep, "trajectory");
    const int64_t cells = cell_count(sweep), trials = all.rows / cells, records = all.columns;
    const Groups names = group_series(sweep, "", NULL);
    double *steps = TAKE(double, records);
    bool has_theory = false;
    Page page;
    TRY(open_page(sweep, path, cells, 14, &page));
    for (int64_t c = 0; c < cells; c++) {
        for (int64_t r = 0; r < records; r++)
            steps[r] =
                planted_result_vector(sweep, "steps", NULL)[c] * (double)r / (double)(records - 1);
        const planted_matrix paths = {(const double *)all.data + c * trials * records,
                                      PLANTED_FLOAT64,
                                      records,
                                      trials,
                                      1,
                                      records,
                                      false};
        const Trajectories runs = {
            steps, paths,
            (const double *)planted_result_matrix(sweep, "median_trajectory").data + c * records,
            (const double *)planted_result_matrix(sweep, "predicted_trajectory").data + c * records,
            same(planted_result_text(sweep, "recorded"), "risk")};
        draw_trajectories(page.figure.pen, panel_box(&page, c), names.names[names.of_cell[c]],
                          &runs);
        has_theory |= !isnan(runs.theory[0]);
    }
    draw_trajectory_legend(page.figure.pen, page.right, 15, trials, has_theory);
    return figure_close(&page.figure);
}

planted_status plot_sweep(const planted_result *sweep, const char *path) {
    if (planted_result_kind(sweep, "trajectory") && cell_count(sweep) <= PANELS_MAX)
        return plot_paths(sweep, path);
    return planted_result_text(sweep, "plot_phase") ? plot_phases(sweep, path)
                                                    : plot_curves(sweep, path);
}
