#include "sgd/theory/course.h"

#include "sgd/theory/steps.h"
#include "special/ode.h"

/* Budgets, which only a schedule exhausts: the solver's steps, and the time that counts as never.
 */
enum { SOLVER_STEPS_MAX = 50000 };
static const double time_max = 1e300;

/* This near its plateau, a run stays there. */
static const double tolerance = 1e-8, settled_gap = 1e-7;

typedef struct {
    CourseRequest request;
    double step, plateau;
    double origin; /* of the solver's times, which would otherwise lose short steps late in a run */
    int64_t recorded;
    Ode ode;
} Solver;

static void rate(void *context, double time, const double *overlap, double *out) {
    const Solver *s = context;
    const double step = s->step * fmax(0, rule_factor(s->request.rule, s->origin + time));
    *out = step * drift_net(s->request.drift, s->request.ignores_noise ? 0 : step, *overlap);
}

static void begin_phase(Solver *s, double overlap) {
    const CourseRequest *r = &s->request;
    s->step = overlap < WEAK_OVERLAP ? r->steps.first : r->steps.later;
    s->plateau = r->rule->request.schedule
                     ? NAN
                     : drift_plateau(r->drift, r->ignores_noise ? 0 : s->step, overlap);
    ode_start(&s->ode, 0, &overlap);
}

static double crossing_time(const Ode *ode, double goal) {
    enum { BISECTIONS = 50 };
    double early = ode->before.time, late = ode->now.time, overlap = 0;
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (early + late) / 2;
        ode_state_at(ode, middle, &overlap);
        *(overlap < goal ? &early : &late) = middle;
    }
    return late;
}

static void record_until(Solver *s, double time) {
    const CourseRequest *r = &s->request;
    for (; s->recorded < r->count && r->times[s->recorded] - s->origin <= time; s->recorded++)
        ode_state_at(&s->ode, r->times[s->recorded] - s->origin, &r->overlaps[s->recorded]);
}

static bool is_settled(const Solver *s) {
    return fabs(s->ode.now.state[0] - s->plateau) <
           settled_gap * fmax(fabs(s->plateau), s->ode.floor);
}

Course predict_course(CourseRequest request) {
    const double sign = request.rule->is_even && request.start < 0 ? -1 : 1,
                 start = sign * request.start;
    Solver s = {request,
                .ode = {1, rate, NULL, tolerance, 1 / sqrt(request.drift->dim), 1, .now = {0}}};
    s.ode.context = &s;
    Course course = {start < WEAK_OVERLAP ? INFINITY : 0, start < STRONG_OVERLAP ? INFINITY : 0,
                     NAN};
    begin_phase(&s, start);
    for (int i = 0; i < SOLVER_STEPS_MAX && !is_settled(&s) && s.origin < time_max; i++) {
        const double next_goal = isinf(course.weak) ? WEAK_OVERLAP : STRONG_OVERLAP;
        const bool has_goal = isinf(course.strong) && !(s.plateau <= next_goal);
        if ((!has_goal && s.recorded == request.count) || !ode_advance(&s.ode)) break;
        const bool arrives = has_goal && s.ode.now.state[0] >= next_goal;
        const double time = arrives ? crossing_time(&s.ode, next_goal) : s.ode.now.time;
        record_until(&s, time);
        s.origin += time;
        s.ode.now.time = 0;
        if (!arrives) continue;
        *(isinf(course.weak) ? &course.weak : &course.strong) = s.origin;
        begin_phase(&s, next_goal);
    }
    for (int64_t i = 0; i < request.count; i++)
        request.overlaps[i] = sign * (i < s.recorded   ? fmin(1, request.overlaps[i])
                                      : is_settled(&s) ? s.plateau
                                                       : NAN);
    course.plateau = sign * s.plateau;
    return course;
}

/* A bounded slope is no larger far out than twice its largest value among the usual inputs. */
static bool has_bounded_slope(const Rule *rule) {
    enum { POINTS = 100, FAR = 1000 };
    const double usual_reach = 5;
    double largest = 0;
    for (int i = 1 - POINTS; i < POINTS; i += 2)
        largest = fmax(largest, fabs(student_at(rule, usual_reach * i / POINTS).slope));
    return !(fmax(fabs(student_at(rule, FAR).slope), fabs(student_at(rule, -FAR).slope)) >
             2 * largest);
}

bool warn_of_rule(const Job *job, const Rule *rule, double step) {
    if (rule->look_ahead > 0 && !has_bounded_slope(rule)) {
        result_warn(job->result,
                    "with reuse, a student whose slope has no bound takes rare, huge steps, which "
                    "undo its progress; give a " OPTION("student") " such as tanh or -tanh(t)");
        return true;
    }
    if (!(step > rule_critical_step(rule))) return false;
    result_warn(job->result,
                "the step %.3g is above the critical step %.3g, so runs may wander; lower it, "
                "or in a run try " OPTION("clip") " 0.05",
                step, rule_critical_step(rule));
    return true;
}

bool warn_of_stall(const Job *job, const Rule *rule, const Drift *drift, Steps steps, double start,
                   double goal) {
    if (rule->is_even) start = fabs(start);
    if (drift->edge == 1 || drift->top <= goal) {
        result_warn(job->result,
                    "no step works: the drift does not point to the true direction %s; the "
                    "student's sign or shape may be wrong",
                    drift->edge == 1
                        ? "from any positive overlap"
                        : arena_print(job->scratch, "beyond overlap %.3g", drift->top));
        return true;
    }
    if (start < drift->edge && drift_plateau(drift, 0, start) < drift->edge) {
        result_warn(job->result,
                    "no step works: the drift is not positive all the way from overlap %.3g, so "
                    "only noise could bring recovery",
                    start);
        return true;
    }
    const double from = clear_start(drift, start);
    const double early = from < WEAK_OVERLAP ? drift_plateau(drift, steps.first, from) : 1;
    const bool is_early = early <= WEAK_OVERLAP;
    const double plateau =
        is_early ? early : drift_plateau(drift, steps.later, fmax(from, WEAK_OVERLAP));
    if (rule->request.schedule || !(plateau <= goal)) return false;
    const Steps safe = drift_steps(drift, start);
    result_warn(job->result,
                "at the step %.3g, SGD's own noise %s overlap %.3g; the drift's rule would take "
                "the step %.3g",
                is_early ? steps.first : steps.later,
                plateau < from ? "outweighs the drift at" : "holds runs at about",
                fmax(plateau, from), is_early ? safe.first : safe.later);
    return true;
}
