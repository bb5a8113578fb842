#include "commands/commands.h"
#include "commands/learning.h"
#include "outputs.h"
#include "plots/trajectories.h"
#include "report.h"
#include "samples.h"

static const Flag flags[] = {
    {"out", FLAG_OUTPUT, ARRAY_ENDINGS,
     "Write the overlaps over time: the step, then a column for each trial"},
    {"plot", FLAG_OUTPUT, PLOT_ENDINGS, "Draw the overlaps over time"},
    {0},
};

static planted_status plot_trajectories(const Call *call) {
    const Trajectories runs = {
        vector(call, "trajectory_steps", NULL), planted_result_matrix(call->result, "trajectory"),
        vector(call, "median_trajectory", NULL), vector(call, "predicted_trajectory", NULL), false};
    Figure figure;
    TRY(figure_open(flag(call, "plot"), 560, 350, &figure));
    const Chart chart =
        draw_trajectories(figure.pen, (Box){56, 28, 476, 268}, describe_setting(call), &runs);
    chart_level(&chart, 0.5, "weak recovery");
    draw_trajectory_legend(figure.pen, 532, 338, runs.paths.columns, runs.theory);
    return figure_close(&figure);
}

static planted_status run(Call *call) {
    Numbers data;
    if (flag(call, "data")) {
        TRY(read_examples(call, flag(call, "data"), &data));
        TRY(planted_options_set_input(call->options, "data", &data.matrix, &failure));
    }
    if ((flag(call, "out") || flag(call, "plot")) && !flag(call, "records"))
        TRY(planted_options_set(call->options, "records", "201", &failure));
    TRY(finished(call, planted_sgd_run(call->options, &call->result, &failure)));
    if (flag(call, "out"))
        TRY(write_trajectories(flag(call, "out"), vector(call, "trajectory_steps", NULL),
                               planted_result_matrix(call->result, "trajectory")));
    return flag(call, "plot") ? plot_trajectories(call) : PLANTED_OK;
}

static void print(const Call *call) {
    printf("Spherical SGD: %s\n", describe_setting(call));
    print_rule(call);
    if (!isnan(number(call, "information_exponent")))
        print_line("exponent", "%.0f", number(call, "information_exponent"));
    print_steps(call);
    const char *size = same(text(call, "recovery"), "signed") ? "overlap" : "|overlap|";
    print_arrivals(call, formatted("%s 0.5", size), "hitting_time");
    print_arrivals(call, formatted("%s 0.99", size), "strong_hitting_time");
    if (!isnan(number(call, "predicted_start")))
        print_line("by the drift", "from overlap %.3g: 0.5 %s, and 0.99 %s",
                   number(call, "predicted_start"),
                   predicted_steps(number(call, "predicted_hitting_time")),
                   predicted_steps(number(call, "predicted_strong_hitting_time")));
    print_line(same(text(call, "recovery"), "signed") ? "final overlap" : "final |overlap|",
               "median %.4f", number(call, "median_counted_overlap"));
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
    .reads_csv = true,
    .reads_samples = true,
    .run = run,
    .print = print,
};
