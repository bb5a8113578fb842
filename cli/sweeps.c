#include "sweeps.h"

#include "report.h"
#include "team.h"

#include <math.h>
#include <stdlib.h>

/* Under MPI each rank runs a shard, and the first then merges. */
planted_status run_sweep(Call *call, const char *spec, const char *spec_folder,
                         const char *folder) {
    double counts[2] = {0};
    if (team.size > 1 && !flag(call, "merge")) {
        if (flag(call, "shard"))
            return WRONG_CALL("under MPI the ranks are the shards; leave out --shard");
        planted_options *own = keep(KEPT_OPTIONS, planted_sweep_options_create());
        TRY(forward_flags(call, "seed|threads", own));
        TRY(planted_options_set(own, "shard", formatted("%d/%d", team.rank, team.size), &failure));
        show_progress(call, own);
        TRY(finished(call,
                     planted_sweep_run(spec, spec_folder, folder, own, &call->result, &failure)));
        team_wait();
        counts[0] = planted_result_number(call->result, "trials_run");
        counts[1] = team.rank == 0 ? planted_result_number(call->result, "seconds") : 0;
        team_sum(NULL, counts, COUNT_OF(counts));
    }
    if (team.rank > 0) return PLANTED_OK;
    TRY(finished(call, planted_sweep_run(spec, spec_folder, folder, call->options, &call->result,
                                         &failure)));
    add_number(call, "trials_run", planted_result_number(call->result, "trials_run") + counts[0]);
    add_number(call, "trials_resumed",
               planted_result_number(call->result, "trials_resumed") - counts[0]);
    add_number(call, "seconds", planted_result_number(call->result, "seconds") + counts[1]);
    return PLANTED_OK;
}

const char *cell_setting(const planted_result *sweep, int64_t cell, const char *key) {
    int64_t count = 0;
    const char *const *keys = planted_result_texts(sweep, "keys", &count);
    for (int64_t k = 0; k < count; k++)
        if (same(keys[k], key))
            return planted_result_texts(sweep, "settings", NULL)[cell * count + k];
    return "";
}

double cell_setting_number(const planted_result *sweep, int64_t cell, const char *key) {
    return strtod(cell_setting(sweep, cell, key), NULL);
}

/* -1 if there is none. */
static int64_t summary_column(const planted_result *sweep, const char *measure,
                              const char *statistic) {
    int64_t count = 0;
    const char *const *names = planted_result_texts(sweep, "summary_columns", &count);
    const size_t length = strlen(measure);
    for (int64_t j = 0; j < count; j++)
        if (strncmp(names[j], measure, length) == 0 && names[j][length] == '_' &&
            same(names[j] + length + 1, statistic))
            return j;
    return -1;
}

const double *cell_trials(const planted_result *sweep, int64_t cell, const char *measure) {
    const planted_matrix all = planted_result_matrix(sweep, "measures");
    const int64_t measures = all.rows / cell_count(sweep),
                  column = summary_column(sweep, measure, "mean"),
                  statistics = planted_result_matrix(sweep, "summary").columns / measures;
    return column < 0
               ? NULL
               : (const double *)all.data + (cell * measures + column / statistics) * all.columns;
}

double cell_statistic(const planted_result *sweep, int64_t cell, const char *measure,
                      const char *statistic) {
    const planted_matrix summary = planted_result_matrix(sweep, "summary");
    const int64_t column = summary_column(sweep, measure, statistic);
    return column < 0 ? NAN : planted_matrix_at(&summary, cell, column);
}
