#include "plots/two_layer.h"

#include "plots/trajectories.h"
#include "report.h"

static void draw_cosines(cairo_t *pen, Box box, const Call *call) {
    int64_t records = 0;
    const double *steps = vector(call, "trajectory_steps", &records);
    const planted_matrix measured = planted_result_matrix(call->result, "median_cosines"),
                         predicted = planted_result_matrix(call->result, "predicted_cosines");
    const Chart chart =
        chart_begin(pen, box, "How well each index is found",
                    (Axis){0, fmax(1, steps[records - 1]), .label = "step"},
                    axis_padded((Axis){0, 1, .label = "largest cosine with a unit"}));
    double *path = TAKE(double, records);
    for (int r = 0; r < (int)number(call, "indices"); r++) {
        for (int64_t i = 0; i < measured.rows; i++)
            path[i] = planted_matrix_at(&measured, i, r);
        chart_line(&chart, steps, path, measured.rows, faded(series_colour(r), 0.7), 2);
        for (int64_t i = 0; i < predicted.rows; i++)
            path[i] = planted_matrix_at(&predicted, i, r);
        chart_dashes(&chart, steps, path, predicted.rows, series_colour(r));
        draw_text(pen, box.left + box.width + 8, box.top + 8 + 13 * r,
                  (Lettering){.size = 9, .bold = true}, series_colour(r), formatted("z%d", r + 1));
    }
}

planted_status plot_two_layer(const Call *call, const char *path, const char *heading) {
    Trajectories runs = {.paths = planted_result_matrix(call->result, "trajectory"),
                         .medians = vector(call, "median_trajectory", NULL),
                         .theory = vector(call, "predicted_risk", NULL),
                         .is_risk = true};
    runs.steps = vector(call, "trajectory_steps", &runs.paths.rows);
    Figure figure;
    TRY(figure_open(path, 780, 350, &figure));
    draw_text(figure.pen, 390, 15, (Lettering){.size = 11, .align = 0.5, .room = 760}, ink,
              heading);
    const Chart chart = draw_trajectories(figure.pen, (Box){62, 50, 310, 244}, "Risk", &runs);
    if (number(call, "goal_risk") > chart.y.low)
        chart_level(&chart, number(call, "goal_risk"), "goal");
    draw_cosines(figure.pen, (Box){440, 50, 310, 244}, call);
    draw_trajectory_legend(figure.pen, 372, 338, runs.paths.columns, runs.theory);
    if (runs.theory && !flag(call, "start-overlap"))
        draw_text(figure.pen, 440, 338, (Lettering){.size = 8.5}, grey,
                  "The starts are random, and the ODE takes the first trial's");
    return figure_close(&figure);
}
