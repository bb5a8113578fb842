#include "sgd/summary.h"

#include "base/order.h"
#include "special/gegenbauer.h"

/* Above this squared 4-norm, one coordinate holds at least 64% of theta's energy. From this many
 * dimensions on, fewer than one uniform direction in a thousand has such a norm. */
static const double on_axis = 0.8;
enum { ON_AXIS_DIM_MIN = 12 };

/* Runs from a random start take up to about this many times as long as one from a typical good
 * start. */
static const double time_allowance = 2;

static double counted_overlap(const Ensemble *e, int64_t trial) {
    return e->is_signed ? e->final_overlap[trial] : fabs(e->final_overlap[trial]);
}

static void explain_relapses(const Ensemble *e) {
    int64_t count = 0;
    for (int64_t i = 0; i < e->trials; i++)
        count += !isnan(e->strong_hitting_time[i]) && counted_overlap(e, i) < STRONG_OVERLAP;
    if (e->stop == STOP_NEVER && 2 * count > e->trials)
        result_warn(e->job->result,
                    "%" PRId64 " of %" PRId64 " trials reached overlap 0.99 and fell back, as rare "
                    "large samples can cause; try " OPTION("clip") " 0.05 or a smaller " OPTION(
                        "later-step"),
                    count, e->trials);
}

void explain_failure(const Ensemble *e, const Drift *drift) {
    planted_result *result = e->job->result;
    const bool is_weak = e->stop == STOP_WEAK;
    int64_t arrived = 0;
    for (int64_t i = 0; i < e->trials; i++)
        arrived += !isnan((is_weak ? e->hitting_time : e->strong_hitting_time)[i]);
    if (e->steps == 0) return;
    if (2 * arrived >= e->trials) {
        explain_relapses(e);
        return;
    }
    const double needed = number_in(result, is_weak ? &sgd_keys.predicted_hitting_time
                                                    : &sgd_keys.predicted_strong_hitting_time),
                 start = number_in(result, &sgd_keys.predicted_start);
    Arena *arena = e->job->scratch;
    const char *cause =
        e->inputs.rows && !e->inputs.request.whiten
            ? "correlated columns hide most directions from SGD, so try " OPTION(
                  "whiten true") ", " OPTION("input-noise") " 1 or more " OPTION("steps")
        : isnan(needed) && e->clip == 0
            ? "the default steps are those for independent Gaussian inputs, so try " OPTION(
                  "clip") " 0.05, another " OPTION("step") " or more " OPTION("steps")
        : isnan(needed) ? "the default steps do not allow for the clip, so try another " OPTION(
                              "step") " or more " OPTION("steps")
        : isinf(needed) ? "the drift alone does not carry a run there from its start"
        : time_allowance * needed > (double)e->steps
            ? arena_print(
                  arena,
                  "a run from overlap %.2g needs about %.2g steps, so raise " OPTION("steps"),
                  start, needed)
        : isnan(e->start_overlap)
            ? arena_print(arena,
                          "only %.2g%% of random starts are as good as overlap %.2g, from which "
                          "the drift leads there%s",
                          200 * overlap_tail(start, drift->dim), start,
                          drift->edge > 0 ? "; lower ones may lie in a false basin" : "")
            : "the drift expected more, so try a smaller " OPTION("step");
    result_warn(result, "%" PRId64 " of %" PRId64 " trials reached overlap %.2g: %s", arrived,
                e->trials, ensemble_goal(e), cause ? cause : "");
}

static void report_endings(const Ensemble *e) {
    int64_t recovered = 0, broken = 0, stuck = 0, opposite = 0;
    for (int64_t i = 0; i < e->trials; i++) {
        const double overlap = counted_overlap(e, i);
        recovered += overlap >= STRONG_OVERLAP;
        opposite += overlap <= -WEAK_OVERLAP;
        broken += isnan(overlap) != 0;
        stuck += e->final_sparsity && e->inputs.law.dim >= ON_AXIS_DIM_MIN &&
                 e->final_sparsity[i] > on_axis && fabs(overlap) < WEAK_OVERLAP;
    }
    if (stuck)
        result_warn(e->job->result,
                    "%" PRId64 " trials are stuck on a coordinate axis, where inputs that are not "
                    "spherically symmetric can have false minima",
                    stuck);
    if (opposite && e->steps > 0)
        result_warn(e->job->result,
                    "%" PRId64 " trials end below overlap -0.5, near the opposite of the true "
                    "direction, and do not count as recovered",
                    opposite);
    result_number(e->job->result, &sgd_keys.recovered, (double)recovered / (double)e->trials);
    if (broken)
        result_warn(e->job->result,
                    "%" PRId64
                    " trials have no overlap: the link overflowed or was undefined on a sample",
                    broken);
}

planted_status summarise_ensemble(const Ensemble *e) {
    planted_result *result = e->job->result;
    report_endings(e);
    double *scratch = NEW(e->job->scratch, double, e->trials),
           *counted = NEW(e->job->scratch, double, e->trials),
           *path = e->records ? result_new_vector(result, &sgd_keys.median_trajectory, e->records)
                              : NULL;
    TRY(job_memory(e->job));
    for (int64_t i = 0; i < e->trials; i++)
        counted[i] = counted_overlap(e, i);
    const struct {
        const NumberKey *key;
        const double *values;
    } medians[] = {{&sgd_keys.median_final_overlap, e->final_overlap},
                   {&sgd_keys.median_counted_overlap, counted},
                   {&sgd_keys.median_hitting_time, e->hitting_time},
                   {&sgd_keys.median_strong_hitting_time, e->strong_hitting_time},
                   {&sgd_keys.median_largest_sparsity, e->sparsity}};
    for (int i = 0; i < COUNT_OF(medians); i++)
        if (medians[i].values)
            result_number(result, medians[i].key,
                          censored_median(medians[i].values, e->trials, scratch));
    for (int64_t i = 0; i < e->records; i++)
        path[i] = censored_median(e->trajectory + i * e->trials, e->trials, scratch);
    return PLANTED_OK;
}
