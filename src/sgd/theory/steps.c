#include "sgd/theory/steps.h"

/* The noise of a run moves the overlap by about 1/sqrt(d). A start this many times as far above the
 * basin's edge is ruled by the drift. */
static const double clear_margin = 2;

/* At the step D / (4 m V), noise takes an eighth of the drift. Runs are fastest at four times that
 * step, and stall at eight times. The paper's steps are kept up to just short of that, and down to
 * where a run would take a hundred times as long. */
static const double step_share = 0.25, paper_ratio_max = 7, paper_ratio_min = 0.01;

/* They must also settle this high. A run's distance from 1 varies by sqrt(2/d) of itself, so from
 * 20 dimensions on it then stays above 0.99 by two standard deviations. */
static const double paper_plateau_min = 0.994;

/* A goal, or in place of one that lies beyond `limit`, three quarters of the way to the limit. */
static double short_of(double goal, double from, double limit) {
    return goal < limit ? goal : limit - (limit - from) / 4;
}

static double edge_of(const Drift *drift) {
    return drift->edge < 1 ? drift->edge : 0;
}

/* In few dimensions the margin could pass the first goal. */
static double above_edge(const Drift *drift, double margin) {
    const double edge = edge_of(drift),
                 goal = fmin(drift->top, edge < WEAK_OVERLAP ? WEAK_OVERLAP : STRONG_OVERLAP);
    return fmin(edge + margin / sqrt(drift->dim), short_of(1, edge, goal));
}

double clear_start(const Drift *drift, double start) {
    return fmax(start, above_edge(drift, clear_margin));
}

/* A drift that grows as a higher power of m leaves more of the starts near zero to the noise. The
 * power is measured, so a tiny low-degree coefficient does not decide it. */
double typical_start(const Drift *drift) {
    const double far = fmin(above_edge(drift, clear_margin), 0.25), near = far / 2,
                 power = log2(drift_at(drift, far).gain / drift_at(drift, near).gain);
    return above_edge(drift, edge_of(drift) > 0 || !(power < 1.5) ? clear_margin
                             : power < 0.5                        ? MEDIAN_ABSOLUTE_NORMAL
                                                                  : 1);
}

/* To three digits, so that a user can type the step that a report shows. */
static double largest_safe_step(const Drift *drift, double from, double to) {
    enum { POINTS = 64 };
    double step = INFINITY;
    for (int i = 0; i <= POINTS; i++) {
        const double m = from * pow(to / from, (double)i / POINTS);
        const DriftTerms terms = drift_at(drift, m);
        step = fmin(step, step_share * fabs(terms.gain) / (m * terms.noise));
    }
    if (!(step > 0 && isfinite(step))) return 0;
    const double scale = pow(10, 2 - floor(log10(step)));
    return round(step * scale) / scale;
}

Steps drift_steps(const Drift *drift, double start) {
    const double last = short_of(STRONG_OVERLAP, edge_of(drift), drift->top),
                 from = fmin(clear_start(drift, start), last),
                 middle = clamp(WEAK_OVERLAP, from, last),
                 later = largest_safe_step(drift, middle, last);
    return (Steps){from < WEAK_OVERLAP ? largest_safe_step(drift, from, middle) : later, later};
}

static bool suits(double paper, double safe) {
    return paper <= paper_ratio_max * safe && paper >= paper_ratio_min * safe;
}

static planted_status default_steps(const Rule *rule, const Drift *drift, int64_t dim, double start,
                                    Steps *steps, const char **source, planted_error *error) {
    const StepRule asked = rule->request.step_rule;
    TRY(profile_check(&rule->profile, error));
    const Steps safe =
        asked != STEPS_PAPER && drift->exists ? drift_steps(drift, start) : (Steps){0};
    const bool has_drift = safe.first > 0 && safe.later > 0,
               has_paper = asked != STEPS_DRIFT && rule->profile.information_exponent;
    if (!has_drift && asked == STEPS_DRIFT && !drift->exists)
        return BAD_CALL(error, "the update has no variance, so the drift cannot choose a step");
    if (!has_drift && !has_paper)
        return BAD_CALL(error,
                        "the student and the teacher share no polynomial component up to degree "
                        "%d, so SGD has no drift; give " OPTION("step") " to run it anyway",
                        EXPONENT_MAX);
    const Steps paper = has_paper ? paper_steps(&rule->profile, dim) : safe;
    const bool is_papers_rule =
                   rule_is_square(rule) && rule->request.batch == 1 && !rule->labels.transform,
               takes_paper =
                   !has_drift ||
                   (has_paper && is_papers_rule && suits(paper.first, safe.first) &&
                    suits(paper.later, safe.later) &&
                    drift_plateau(drift, paper.later, STRONG_OVERLAP) > paper_plateau_min);
    *steps = takes_paper ? paper : safe;
    *source = takes_paper ? "paper" : "drift";
    return PLANTED_OK;
}

planted_status choose_steps(const Rule *rule, const Drift *drift, int64_t dim, double start,
                            Steps *steps, const char **source, planted_error *error) {
    const RuleRequest *request = &rule->request;
    *steps = (Steps){request->step, request->step};
    *source = "given";
    if (isnan(request->step)) TRY(default_steps(rule, drift, dim, start, steps, source, error));
    if (request->schedule) steps->later = steps->first;
    if (!isnan(request->later_step)) steps->later = request->later_step;
    return PLANTED_OK;
}
