#include "plots/two_layer.h"
#include "commands/commands.h"
#include "commands/learning.h"
#include "outputs.h"
#include "report.h"

#include <math.h>

static const Flag flags[] = {
    {"out", FLAG_OUTPUT, ARRAY_ENDINGS,
     "Write the risks over time: the step, then a column for each trial"},
    {"plot", FLAG_OUTPUT, PLOT_ENDINGS,
     "Draw the risks and the cosines over time, under the ODE's"},
    {0},
};

static const Flag plan_flags[] = {
    {"plot", FLAG_OUTPUT, PLOT_ENDINGS, "Draw the ODE's risk and cosines over time"},
    {0},
};

static const char *describe_student(const Call *call) {
    return formatted("%s, learnt by %.0f unit%s of %s, d = %.0f", flag(call, "teacher"),
                     number(call, "units"), number(call, "units") == 1 ? "" : "s",
                     planted_options_get(call->options, "activation"), number(call, "dim"));
}

static planted_status plot(const Call *call) {
    return flag(call, "plot") ? plot_two_layer(call, flag(call, "plot"), describe_student(call))
                              : PLANTED_OK;
}

static planted_status run(Call *call) {
    TRY(finished(call, planted_two_layer_run(call->options, &call->result, &failure)));
    if (flag(call, "out"))
        TRY(write_trajectories(flag(call, "out"), vector(call, "trajectory_steps", NULL),
                               planted_result_matrix(call->result, "trajectory")));
    return plot(call);
}

static planted_status run_plan(Call *call) {
    TRY(finished(call, planted_two_layer_plan(call->options, &call->result, &failure)));
    return plot(call);
}

static void print_cosines(const Call *call, const char *key) {
    const planted_matrix cosines = planted_result_matrix(call->result, key);
    const char *list = "";
    for (int64_t r = 0; r < cosines.columns; r++)
        list = formatted("%s%sz%" PRId64 " %.3f", list, r ? ", " : "", r + 1,
                         planted_matrix_at(&cosines, cosines.rows - 1, r));
    if (!isnan(planted_matrix_at(&cosines, cosines.rows - 1, 0)))
        print_line("final cosines", "%s", list);
}

static void print_limit(const Call *call) {
    const double time = number(call, "predicted_hitting_time"),
                 risk = number(call, "predicted_final_risk");
    print_line("by the ODE", "risk %.3g %s; %s", number(call, "goal_risk"),
               isnan(time) ? "not reached" : predicted_steps(time),
               isnan(risk) ? "it ends early" : formatted("final risk %.3g", risk));
}

static void print(const Call *call) {
    printf("Two-layer SGD: %s\n", describe_student(call));
    print_line("step", "%.3g", number(call, "step"));
    print_arrivals(call, formatted("risk %.3g", number(call, "goal_risk")), "hitting_time");
    print_line("final risk", "median %.3g, from %.3g", number(call, "median_final_risk"),
               vector(call, "median_trajectory", NULL)[0]);
    print_cosines(call, "median_cosines");
    if (vector(call, "predicted_risk", NULL)) print_limit(call);
    print_line("work", "%.0f steps a trial on the %s engine, %.3f s", number(call, "steps"),
               text(call, "engine"), number(call, "seconds"));
}

static void print_plan(const Call *call) {
    printf("A plan for %s\n", describe_student(call));
    print_line("step", "%.3g, for %.0f steps", number(call, "step"), number(call, "steps"));
    print_limit(call);
    print_cosines(call, "predicted_cosines");
}

const Command two_layer_command = {
    .name = "two-layer",
    .summary = "Simulate SGD for a two-layer student of a teacher with several indices",
    .example = "--teacher 'erf(z1/sqrt(2))+erf(z2/sqrt(2))' --dim 1000 --plot plateau.png",
    .flags = flags,
    .create_options = planted_two_layer_options_create,
    .run = run,
    .print = print,
};

const Command plan_two_layer_command = {
    .name = "plan two-layer",
    .summary = "A two-layer student's risk over time, by its limiting ODE",
    .example = "--teacher 'relu(z1)+relu(z2)' --activation relu --dim 1e6",
    .flags = plan_flags,
    .create_options = planted_two_layer_plan_options_create,
    .run = run_plan,
    .print = print_plan,
};
