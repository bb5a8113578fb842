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

#define NAMES \
    "spike-error|trajectories|gegenbauer|hitting-times|conjecture|reuse|phase-retrieval|two-layer"

static const Flag flags[] = {
    {"out", FLAG_VALUE, "FOLDER",
     "Keep the figures and their sweeps here (default: figures, or figures-quick)"},
    {"quick", FLAG_SWITCH, NULL, "Take fewer trials and smaller dimensions"},
    {"format", FLAG_VALUE, "png|svg|pdf", "The figures' format (default: png)"},
    {"set", FLAG_VALUE, "KEY=VALUE",
     "Change a setting in every cell of one figure, to see whether its claims survive"},
    {"seed", FLAG_VALUE, "N", "Seed of the random streams (default: 0)"},
    {"threads", FLAG_VALUE, "N", "Threads to use (default: all); results do not depend on it"},
    {0},
};

/* The cases of a spec run from the cheapest up, and a quick run takes the first few. */
static const struct {
    const char *name, *spec;
    int quick_trials, quick_cases;
    void (*judge)(Call *call);
    planted_status (*plot)(const planted_result *sweep, const char *path);
} figures[] = {
    {"spike-error", spike_error_spec, 3, 0, judge_spike_error, plot_sweep},
    {"trajectories", trajectories_spec, 64, 10, judge_trajectories, plot_sweep},
    {"gegenbauer", NULL, 0, 0, NULL, NULL},
    {"hitting-times", hitting_times_spec, 32, 16, judge_hitting_times, plot_sweep},
    {"conjecture", conjecture_spec, 64, 12, judge_conjecture, plot_conjecture},
    {"reuse", reuse_spec, 64, 7, judge_reuse, plot_sweep},
    {"phase-retrieval", phase_retrieval_spec, 12, 0, judge_phase_retrieval, plot_sweep},
    {"two-layer", two_layer_spec, 16, 3, judge_two_layer, plot_sweep},
};

static void shorten(json_t *spec, int trials, size_t cases) {
    json_t *all = json_object_get(spec, "cases");
    json_object_set_new(spec, "trials", json_integer(trials));
    while (json_array_size(all) > cases)
        json_array_remove(all, cases);
}

static void change_setting(json_t *spec, const char *setting) {
    const char *sign = strchr(setting, '='),
               *key = formatted("%.*s", (int)(sign - setting), setting);
    const json_t *cases = json_object_get(spec, "cases");
    if (!json_object_get(spec, "fixed")) json_object_set_new(spec, "fixed", json_object());
    json_object_set_new(json_object_get(spec, "fixed"), key, json_string(sign + 1));
    for (size_t i = 0; i < json_array_size(cases); i++)
        json_object_del(json_array_get(cases, i), key);
}

static const char *spec_for(const Call *call, int i) {
    json_t *spec = must(json_loads(figures[i].spec, 0, NULL));
    if (flag(call, "quick")) shorten(spec, figures[i].quick_trials, (size_t)figures[i].quick_cases);
    if (flag(call, "set")) change_setting(spec, flag(call, "set"));
    const char *text = keep(KEPT_MEMORY, json_dumps(spec, 0));
    json_decref(spec);
    return text;
}

static const char *folder_of(const Call *call) {
    return flag(call, "out") ? flag(call, "out")
                             : formatted("figures%s%s", flag(call, "quick") ? "-quick" : "",
                                         flag(call, "set") ? "-changed" : "");
}

static void add_warning(Call *call, const char *figure, const char *warning) {
    json_array_append_new(json_object_get(call->extra, "warnings"),
                          json_string(formatted("%s: %s", figure, warning)));
}

/* The figures of sweep version 1 had other specs, so their folders cannot be resumed. */
static void set_old_sweep_aside(Call *call, const char *figure, const char *folder) {
    json_t *manifest = json_load_file(formatted("%s/manifest.json", folder), 0, NULL);
    const char *aside = formatted("%s-v1", folder);
    if (json_integer_value(json_object_get(manifest, "version")) == 1 && rename(folder, aside) == 0)
        add_warning(call, figure, formatted("an earlier release's sweep was moved to %s", aside));
    json_decref(manifest);
}

static planted_status reproduce(Call *call, int i) {
    const char *name = figures[i].name, *folder = formatted("%s/%s", folder_of(call), name),
               *path =
                   formatted("%s.%s", folder, flag(call, "format") ? flag(call, "format") : "png");
    if (!figures[i].spec) return team.rank == 0 ? reproduce_gegenbauer(call, path) : PLANTED_OK;
    if (team.rank == 0) set_old_sweep_aside(call, name, folder);
    team_wait();
    TRY(run_sweep(call, spec_for(call, i), NULL, folder));
    if (team.rank > 0) return PLANTED_OK;
    int64_t count = 0;
    const char *const *warnings = planted_result_texts(call->result, "warnings", &count);
    for (int64_t w = 0; w < count; w++)
        add_warning(call, name, warnings[w]);
    figures[i].judge(call);
    return figures[i].plot(call->result, path);
}

static planted_status run(Call *call) {
    const char *name = call->arguments[0];
    const double start = seconds_now();
    if (!listed(NAMES "|all", name)) return WRONG_CALL("NAME is " NAMES " or all, not '%s'", name);
    if (flag(call, "set") && (!strchr(flag(call, "set"), '=') || listed("all|gegenbauer", name)))
        return WRONG_CALL("--set takes KEY=VALUE, for one figure that is a sweep");
    if (mkdir(folder_of(call), 0777) != 0 && errno != EEXIST)
        return FAIL(PLANTED_IO_FAILED, "cannot make the folder %s: %s", folder_of(call),
                    strerror(errno));
    call->options = keep(KEPT_OPTIONS, planted_sweep_options_create());
    TRY(forward_flags(call, "seed|threads", call->options));
    show_progress(call, call->options);
    json_object_set_new(call->extra, "claims", json_array());
    json_object_set_new(call->extra, "warnings", json_array());
    for (int i = 0; i < COUNT_OF(figures); i++)
        if (listed(formatted("%s|all", figures[i].name), name)) TRY(reproduce(call, i));
    call->result = NULL;
    json_object_del(call->extra, "trials_run");
    json_object_del(call->extra, "trials_resumed");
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

static planted_status judge(const Call *call) {
    const json_t *claims = json_object_get(call->extra, "claims");
    size_t failed = 0;
    for (size_t i = 0; i < json_array_size(claims); i++)
        failed += !json_is_true(json_object_get(json_array_get(claims, i), "held"));
    return failed ? FAIL(PLANTED_BAD_DATA, "%zu of %zu claims did not hold", failed,
                         json_array_size(claims))
                  : PLANTED_OK;
}

const Command reproduce_command = {
    .name = "reproduce",
    .arguments = {"NAME"},
    .summary = "Redraw the papers' figures and test their claims",
    .details = "NAME is " NAMES " or all. The exit status is 1 if a claim does not hold.",
    .example = "all --quick",
    .flags = flags,
    .uses_team = true,
    .run = run,
    .print = print,
    .judge = judge,
};
