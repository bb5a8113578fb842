/* On the sphere the loss of the degree-4 link is 2 (1 - P_4(m)), so its landscape gives P_4. */
#include "plots/chart.h"
#include "reproduce/claims.h"

enum { POINTS = 2001 };

static const double dims[] = {50, 75, 100};

typedef struct {
    const double *overlaps;
    double values[POINTS], root, edge;
} Polynomial;

static planted_status evaluate(double dim, Polynomial *p) {
    planted_options *options = keep(KEPT_OPTIONS, planted_index_landscape_options_create());
    planted_result *result = NULL;
    TRY(planted_options_set(options, "link", "gegenbauer4", &failure));
    TRY(planted_options_set(options, "inputs", "sphere", &failure));
    TRY(planted_options_set_number(options, "dim", dim, &failure));
    TRY(planted_options_set_number(options, "points", POINTS, &failure));
    TRY(planted_index_landscape(NULL, options, &result, &failure));
    const double *m = p->overlaps =
                     planted_result_vector(keep(KEPT_RESULT, result), "overlap", NULL),
                 *loss = planted_result_vector(result, "loss", NULL);
    p->edge = planted_result_number(result, "basin_edge");
    for (int i = 0; i < POINTS; i++) {
        const double value = p->values[i] = 1 - loss[i] / 2;
        if (i > 0 && value > 0 && p->values[i - 1] <= 0)
            p->root = m[i] - (m[i] - m[i - 1]) * value / (value - p->values[i - 1]);
    }
    return PLANTED_OK;
}

planted_status reproduce_gegenbauer(Call *call, const char *path) {
    Polynomial *p = TAKE(Polynomial, COUNT_OF(dims));
    double scaled[COUNT_OF(dims)];
    for (int i = 0; i < COUNT_OF(dims); i++) {
        TRY(evaluate(dims[i], &p[i]));
        scaled[i] = p[i].root * sqrt(dims[i]);
    }
    add_claim(call, "gegenbauer", "The largest root at d = 50 is about 0.31",
              formatted("%.4f; the loss falls steadily from %.4f on, which is nearer in", p[0].root,
                        p[0].edge),
              fabs(p[0].root - 0.31) < 0.01);
    add_claim(call, "gegenbauer", "The roots shrink as 1/sqrt(d)",
              formatted("root times sqrt(d) is %.2f, %.2f and %.2f at d = 50, 75 and 100",
                        scaled[0], scaled[1], scaled[2]),
              fabs(scaled[2] / scaled[0] - 1) < 0.05);
    Figure figure;
    TRY(figure_open(path, 520, 340, &figure));
    Chart chart = chart_begin(figure.pen, (Box){70, 28, 430, 268},
                              "The degree-4 Gegenbauer polynomial, and its largest roots",
                              (Axis){-0.4, 0.4, .label = "overlap m"},
                              (Axis){-0.0025, 0.004, .label = "P\xE2\x82\x84(m)"});
    chart_level(&chart, 0, NULL);
    for (int i = 0; i < COUNT_OF(dims); i++) {
        chart_line(&chart, p[i].overlaps, p[i].values, POINTS, series_colour(i), 1.6);
        for (int side = -1; side <= 1; side += 2)
            draw_symbol(figure.pen, chart_x(&chart, side * p[i].root), chart_y(&chart, 0), i);
    }
    chart.box.width = 255; /* the top middle is empty */
    for (int i = 0; i < COUNT_OF(dims); i++)
        chart_legend(&chart, i, series_colour(i), formatted("d = %.0f", dims[i]));
    return figure_close(&figure);
}
