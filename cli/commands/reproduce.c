#include "commands/commands.h"
#include "plots/sweep.h"
#include "progress.h"
#include "report.h"
#include "reproduce/claims.h"
#include "shipped_specs.h"
#include "sweeps.h"
#include "team.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#define NAMES "spike-error|trajectories|gegenbauer|hitting-times|conjecture"

static const Flag flags[] = {
    {"out", FLAG_VALUE, "FOLDER",
     "Keep the figures and their sweeps here (default: figures, or figures-quick)"},
    {"quick", FLAG_SWITCH, NULL, "Take fewer trials and smaller dimensions"},
    {"format", FLAG_VALUE, "png|svg|pdf", "The figures' format (default: png)"},
    {"seed", FLAG_VALUE, "N", "Seed of the random streams (default: 0)"},
    {"threads", FLAG_VALUE, "N", "Threads to use (default: all); results do not depend on it"},
    {0},
};

/* The cases of a spec run from the cheapest up, and a quick run takes the first few. */
static const struct {
    const char *name, *spec;
    int quick_trials, quick_cases;
    void (*judge)(Call *call);
} figures[] = {
    {"spike-error", spike_error_spec, 5, 0, judge_spike_error},
    {"trajectories", trajectories_spec, 64, 8, judge_trajectories},
    {"gegenbauer", NULL, 0, 0, NULL},
    {"hitting-times", hitting_times_spec, 32, 16, judge_hitting_times},
    {"conjecture", conjecture_spec, 16, 5, judge_conjecture},
};

static const char *shortened(const char *text, int trials, size_t cases) {
    json_t *spec = must(json_loads(text, 0, NULL)), *all = json_object_get(spec, "cases");
    json_object_set_new(spec, "trials", json_integer(trials));
    while (json_array_size(all) > cases)
        json_array_remove(all, cases);
    text = keep(KEPT_MEMORY, json_dumps(spec, 0));
    json_decref(spec);
    return text;
}

static const char *folder_of(const Call *call) {
    return flag(call, "out")     ? flag(call, "out")
           : flag(call, "quick") ? "figures-quick"
                                 : "figures";
}

static planted_status reproduce(Call *call, int i) {
    const char *folder = formatted("%s/%s", folder_of(call), figures[i].name),
               *spec = figures[i].spec;
    const char *path =
        formatted("%s.%s", folder, flag(call, "format") ? flag(call, "format") : "png");
    if (!spec) return team.rank == 0 ? reproduce_gegenbauer(call, path) : PLANTED_OK;
    if (flag(call, "quick"))
        spec = shortened(spec, figures[i].quick_trials, (size_t)figures[i].quick_cases);
    TRY(run_sweep(call, spec, NULL, folder));
    if (team.rank > 0) return PLANTED_OK;
    figures[i].judge(call);
    return plot_sweep(call->result, path);
}

static planted_status run(Call *call) {
    const char *name = call->arguments[0];
    const double start = seconds_now();
    if (!listed(NAMES "|all", name)) return WRONG_CALL("NAME is " NAMES " or all, not '%s'", name);
    if (mkdir(folder_of(call), 0777) != 0 && errno != EEXIST)
        return FAIL(PLANTED_IO_FAILED, "cannot make the folder %s: %s", folder_of(call),
                    strerror(errno));
    call->options = keep(KEPT_OPTIONS, planted_sweep_options_create());
    TRY(forward_flags(call, "seed|threads", call->options));
    show_progress(call, call->options);
    json_object_set_new(call->extra, "claims", json_array());
    for (int i = 0; i < COUNT_OF(figures); i++)
        if (listed(formatted("%s|all", figures[i].name), name)) TRY(reproduce(call, i));
    call->result = NULL;
    json_object_del(call->extra, "trials_run");
    json_object_del(call->extra, "trials_resumed");
    json_object_set_new(call->extra, "warnings", json_array());
    add_number(call, "seconds", seconds_now() - start);
    return PLANTED_OK;
}

static void print(const Call *call) {
    const char *last = NULL;
    size_t position = 0;
    json_t *claim = NULL;
    json_array_foreach (json_object_get(call->extra, "claims"), position, claim) {
        const char *figure = json_string_value(json_object_get(claim, "figure"));
        if (!same(figure, last)) printf("== %s\n", last = figure);
        printf("  Claim:    %s\n  Measured: %s\n  %s\n\n",
               json_string_value(json_object_get(claim, "claim")),
               json_string_value(json_object_get(claim, "measured")),
               json_is_true(json_object_get(claim, "held")) ? "It held." : "It did NOT hold.");
    }
    printf("The figures are in %s; this took %.0f s\n", folder_of(call),
           added_number(call, "seconds"));
}

const Command reproduce_command = {
    .name = "reproduce",
    .arguments = {"NAME"},
    .summary = "Redraw the papers' figures and test their claims",
    .details = "NAME is " NAMES " or all.",
    .example = "all --quick",
    .flags = flags,
    .uses_team = true,
    .run = run,
    .print = print,
};
