#include "commands/commands.h"
#include "outputs.h"
#include "plots/trajectories.h"
#include "report.h"

static const Flag flags[] = {
    {"out", FLAG_OUTPUT, ARRAY_ENDINGS,
     "Write the overlaps over time: the step, then a column for each trial"},
    {"plot", FLAG_OUTPUT, PLOT_ENDINGS, "Draw the overlaps over time"},
    {0},
};

static planted_status write_trajectories(const Call *call) {
    const planted_matrix paths = planted_result_matrix(call->result, "trajectory");
    const double *steps = vector(call, "trajectory_steps", NULL);
    const int64_t width = paths.columns + 1;
    double *table = TAKE(double, paths.rows *width);
    for (int64_t i = 0; i < paths.rows; i++)
        for (int64_t j = 0; j < width; j++)
            table[i * width + j] = j ? planted_matrix_at(&paths, i, j - 1) : steps[i];
    return write_matrix(flag(call, "out"), planted_matrix_f64(table, paths.rows, width), NULL, 0,
                        numbered_header("step,", "trial", paths.columns, ""));
}

static const char *describe_run(const Call *call) {
    return formatted("%s on %s inputs, d = %s", flag(call, "link"),
                     planted_options_get(call->options, "inputs"), flag(call, "dim"));
}

static planted_status plot_trajectories(const Call *call) {
    const planted_matrix paths = planted_result_matrix(call->result, "trajectory");
    Figure figure;
    TRY(figure_open(flag(call, "plot"), 560, 340, &figure));
    Chart chart = draw_trajectories(
        figure.pen, (Box){56, 28, 476, 268}, describe_run(call), "overlap with the true direction",
        vector(call, "trajectory_steps", NULL), paths, vector(call, "median_trajectory", NULL));
    chart_level(&chart, 0.5, "weak recovery");
    chart.box.top = chart_y(&chart, 0.85); /* runs end at the top or near zero, seldom here */
    chart_legend(&chart, 0, faded(blue, 0.5), "one trial");
    chart_legend(&chart, 1, vermilion, formatted("median of %" PRId64, paths.columns));
    return figure_close(&figure);
}

static planted_status run(Call *call) {
    if ((flag(call, "out") || flag(call, "plot")) && !flag(call, "records"))
        TRY(planted_options_set(call->options, "records", "201", &failure));
    TRY(finished(call, planted_sgd_run(call->options, &call->result, &failure)));
    if (flag(call, "out")) TRY(write_trajectories(call));
    return flag(call, "plot") ? plot_trajectories(call) : PLANTED_OK;
}

static void print_times(const Call *call, const char *label, const char *key) {
    int64_t trials = 0, reached = 0;
    const double *times = vector(call, key, &trials);
    for (int64_t i = 0; i < trials; i++)
        reached += !isnan(times[i]);
    const double middle = number(call, formatted("median_%s", key));
    print_line(label, "%" PRId64 " of %" PRId64 " trials%s", reached, trials,
               isnan(middle) ? "" : formatted(", median step %.0f", middle));
}

static void print(const Call *call) {
    const double step = number(call, "step"), later = number(call, "later_step");
    printf("Spherical SGD: %s\n", describe_run(call));
    if (!isnan(number(call, "information_exponent")))
        print_line("exponent", "%.0f", number(call, "information_exponent"));
    print_line("step", "%.3g%s", step,
               later == step ? "" : formatted(", then %.3g after weak recovery", later));
    print_times(call, "overlap 0.5", "hitting_time");
    print_times(call, "overlap 0.99", "strong_hitting_time");
    print_line("final overlap", "median %.4f", number(call, "median_final_overlap"));
    if (vector(call, "largest_sparsity", NULL))
        print_line("largest |theta|_4^2", "median %.3f", number(call, "median_largest_sparsity"));
    print_line("work", "%s steps a trial on the %s engine, %.3f s",
               planted_options_get(call->options, "steps"), text(call, "engine"),
               number(call, "seconds"));
}

const Command sgd_command = {
    .name = "sgd",
    .summary = "Simulate spherical SGD on a single-index model",
    .example = "--link hermite3 --dim 50 --trials 64 --steps 200000 --plot runs.png",
    .flags = flags,
    .create_options = planted_sgd_options_create,
    .run = run,
    .print = print,
};
