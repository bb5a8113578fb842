/* What a sweep's figure shows: what "plot" asks for, and a guess for the rest. */
#include "base/text.h"
#include "sweep/experiment.h"
#include "sweep/schemas.h"

/* A guessed phase diagram needs this many values on each axis. */
enum { PHASE_SIDE_MIN = 4, COUNTED_MAX = 64 };

/* Its distinct values, up to a limit; negative unless all are numbers. */
static int count_values(const Sweep *sweep, int key) {
    const char *seen[COUNTED_MAX];
    int count = 0, sign = 1;
    for (const Cell *cell = sweep->cells; cell < sweep->cells + sweep->cell_count; cell++) {
        if (!isfinite(cell_number(sweep, cell, sweep->keys[key], NAN))) sign = -1;
        seen[count] = cell->values[key] ? cell->values[key] : "";
        int at = 0;
        while (!text_is(seen[at], seen[count]))
            at++;
        count += at == count && count + 1 < COUNTED_MAX;
    }
    return sign * count;
}

static planted_status find_key(const Sweep *sweep, const char *role, const char *name, int *key) {
    *key = name ? sweep_key(sweep, name) : -1;
    if (!name || (*key >= 0 && *key < sweep->varying_count)) return PLANTED_OK;
    return BAD_CALL(sweep->job->error,
                    "\"%s\" in \"plot\" must be a key of the grid or the cases, not '%.60s'", role,
                    name);
}

static planted_status report_measure(const Sweep *sweep, bool is_phase) {
    const Experiment *experiment = sweep->experiment;
    const char *name = plot_options(sweep->plot)->y, *names = "";
    if (!name) name = is_phase ? experiment->phase_measure : experiment->curve_measure;
    for (const Measure *m = experiment->measures;
         names && m < experiment->measures + sweep->measure_count; m++) {
        names = arena_print(sweep->job->scratch, "%s%s%s", names, *names ? "|" : "", m->name);
        if (!text_is(name, m->name)) continue;
        result_text(sweep->job->result, &sweep_keys.plot_y, name);
        result_text(sweep->job->result, &sweep_keys.plot_statistic,
                    m->kind == MEASURE_TIME    ? "median"
                    : m->kind == MEASURE_SHARE ? "share"
                                               : "mean");
        return PLANTED_OK;
    }
    TRY(job_memory(sweep->job));
    return BAD_CALL(sweep->job->error, "\"y\" in \"plot\" takes %s, not '%.60s'", names, name);
}

planted_status sweep_choose_view(const Sweep *sweep) {
    planted_result *result = sweep->job->result;
    const PlotOptions *plot = plot_options(sweep->plot);
    int x = -1, phase = -1, panels = -1, counts[KEYS_MAX] = {0};
    TRY(find_key(sweep, "x", plot->x, &x));
    TRY(find_key(sweep, "phase", plot->phase, &phase));
    TRY(find_key(sweep, "panels", plot->panels, &panels));
    const bool guesses = x < 0;
    for (int k = 0; k < sweep->varying_count; k++) {
        counts[k] = count_values(sweep, k);
        if (guesses && k != phase && k != panels && (x < 0 || counts[k] > larger(1, counts[x])))
            x = k;
    }
    if (guesses && phase < 0 && panels < 0 && sweep->varying_count == 2 &&
        smaller(counts[0], counts[1]) >= PHASE_SIDE_MIN &&
        counts[0] * counts[1] == sweep->cell_count)
        phase = 1 - x;
    if ((phase >= 0 && (x < 0 || phase == x || phase == panels)) || (x >= 0 && x == panels))
        return BAD_CALL(sweep->job->error,
                        "\"x\", \"phase\" and \"panels\" in \"plot\" must be different keys");
    if (x >= 0) result_text(result, &sweep_keys.plot_x, sweep->keys[x]);
    if (phase >= 0) result_text(result, &sweep_keys.plot_phase, sweep->keys[phase]);
    if (panels >= 0) result_text(result, &sweep_keys.plot_panels, sweep->keys[panels]);
    if (plot->title) result_text(result, &sweep_keys.plot_title, plot->title);
    result_text(result, &sweep_keys.plot_log, choice_name(CHOICES(LOG_AXES), plot->log));
    return report_measure(sweep, phase >= 0);
}
