#include "plots/sweep.h"
#include "commands/commands.h"
#include "outputs.h"
#include "report.h"
#include "sweeps.h"
#include "tables/records.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>

enum { LISTED_MAX = 40 };

static const Flag flags[] = {
    {"out", FLAG_VALUE, "FOLDER",
     "Keep the sweep here, and resume it if it is there already; required"},
    {"plot", FLAG_OUTPUT, PLOT_ENDINGS, "Draw the figure here as well as in the folder"},
    {0},
};

static planted_status run(Call *call) {
    const char *path = call->arguments[0], *folder = flag(call, "out");
    if (!folder) return WRONG_CALL("--out is required");
    if (flag(call, "plot") && flag(call, "shard"))
        return WRONG_CALL("a shard draws no figure; give --plot with --merge");
    Text spec;
    TRY(text_load(path, NULL, &spec));
    if (memchr(spec.data, 0, spec.size))
        return WRONG_CALL("%s is not UTF-8 text; save it as UTF-8", path);
    TRY(run_sweep(call, spec.data, dirname(formatted("%s", path)), folder));
    if (!call->result || !planted_result_kind(call->result, "summary")) return PLANTED_OK;
    const char *figure = formatted("%s/figure.png", folder);
    if (flag(call, "plot") && !same_file(flag(call, "plot"), figure))
        TRY(plot_sweep(call->result, flag(call, "plot")));
    return plot_sweep(call->result, figure);
}

static const char *figure_text(double value) {
    return isnan(value) ? "-" : formatted("%.4g", value);
}

static void print_cells(const Call *call) {
    int64_t count = 0;
    const char *const *keys = planted_result_texts(call->result, "keys", &count);
    const char *measure = text(call, "plot_y"),
               *center = same(text(call, "plot_statistic"), "median") ? "median" : "mean";
    const int64_t cells = cell_count(call->result),
                  listed_cells = cells < LISTED_MAX ? cells : LISTED_MAX;
    int *widths = TAKE(int, count);
    printf("\n ");
    for (int64_t k = 0; k < count; k++) {
        widths[k] = (int)strlen(keys[k]);
        for (int64_t c = 0; c < listed_cells; c++)
            widths[k] =
                (int)fmax(widths[k], (double)strnlen(cell_setting(call->result, c, keys[k]), 30));
        printf(" %-*s ", widths[k], keys[k]);
    }
    printf(" %s %s (95%% interval)\n", text(call, "plot_statistic"), measure);
    for (int64_t c = 0; c < listed_cells; c++) {
        const double theory = cell_statistic(call->result, c, measure, "theory");
        putchar(' ');
        for (int64_t k = 0; k < count; k++)
            printf(" %-*s ", widths[k], cell_setting(call->result, c, keys[k]));
        printf(" %s (%s to %s)%s\n", figure_text(cell_statistic(call->result, c, measure, center)),
               figure_text(cell_statistic(call->result, c, measure, formatted("%s_low", center))),
               figure_text(cell_statistic(call->result, c, measure, formatted("%s_high", center))),
               isfinite(theory) ? formatted("; theory %.4g", theory) : "");
    }
    if (cells > listed_cells) printf("  ... and %" PRId64 " more cells\n", cells - listed_cells);
    printf("\nWrote trials.csv, summary.csv and figure.png to %s\n", flag(call, "out"));
}

static void print(const Call *call) {
    const double resumed = added_number(call, "trials_resumed");
    printf("Ran %.0f trials in %.3g s%s, of %.0f cells with %.0f each\n",
           added_number(call, "trials_run"), added_number(call, "seconds"),
           resumed > 0 ? formatted(" and found %.0f done", resumed) : "", number(call, "cells"),
           number(call, "trials"));
    if (flag(call, "shard"))
        puts("When every shard has ended, run this again with --merge in place of --shard.");
    else
        print_cells(call);
}

const Command sweep_command = {
    .name = "sweep",
    .arguments = {"SPEC"},
    .summary = "Run an experiment over a grid, into tables and a figure",
    .example = "examples/sweeps/dimensions.json --out dimensions",
    .flags = flags,
    .create_options = planted_sweep_options_create,
    .uses_team = true,
    .run = run,
    .print = print,
};
