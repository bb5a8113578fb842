#include "sgd/theory/step_moments.h"

#include "base/pool.h"
#include "special/smooth_rules.h"

/* The rule reaches out, from 8 standard deviations, until the integrand has fallen to the first
 * share of its peak. At the furthest reach the second share will do. */
enum { REACH_MIN = 8 };
static const double negligible_tail = 1e-10, convergent_tail = 1e-4;

/* A pair of nodes weighs this much of its density or more. Pairs that weigh less than they would
 * at the reach lie in the corners of the square, and are skipped. */
static const double corner_weight = 1e-3;

/* A sphere's density ends as a power of half the dimension, which is smooth enough from here on. */
enum { EVEN_DIM_MIN = 20 };

/* What the cuts leave unresolved is only estimated, so it counts this many times. */
static const double error_margin = 100;

/* The size of g^2 r2, along one coordinate. */
static double integrand_size(const StepQuadrature *q, double u) {
    double weight = 0;
    const double t = marginal_point(q->along.law, u, &weight) * sqrt(1 + q->spike);
    const StudentAt at = student_at(q->rule, t);
    return weight * (1 + t * t / q->dim) * square(at.slope) *
           (square(at.value) + square(labels_mean(&q->rule->labels, t)));
}

/* 0 if the integrand does not die away. */
static int choose_reach(const StepQuadrature *q) {
    enum { POINTS = 50 };
    const Marginal law = q->along.law;
    double peak = 0, tail = 0;
    for (int reach = REACH_MIN; reach <= MARGINAL_REACH_MAX; reach += 2) {
        const double end = marginal_end(law, reach);
        for (int i = 1 - POINTS; i < POINTS; i += 2)
            peak = fmax(peak, integrand_size(q, end * i / POINTS));
        tail = integrand_size(q, end) + integrand_size(q, -end);
        if (tail <= negligible_tail * peak || (law.dim > 0 && end == M_PI_2)) return reach;
    }
    return tail <= convergent_tail * peak ? MARGINAL_REACH_MAX : 0;
}

static double slope_at(const void *link, double t) {
    double slope = 0;
    link_at(link, t, &slope);
    return slope;
}

static bool is_plain(const Rule *rule) {
    return !rule_uses_length(rule) && !rule->labels.transform;
}

/* Means of functions that are as rough as any integrand, and after them their mean sizes. */
enum { PROBES = 4 };

static void probe(const StepQuadrature *q, const Nodes *nodes, double *means) {
    ZERO(means, 2 * PROBES);
    for (int i = 0; i < nodes->count; i++) {
        const double t = nodes->at[i] * sqrt(1 + q->spike),
                     label = labels_mean(&q->rule->labels, t);
        const StudentAt at = student_at(q->rule, t);
        const double values[PROBES] = {label, at.slope, at.slope * at.value,
                                       (1 + t * t) * square(at.slope) *
                                           (square(at.value) + square(label))};
        for (int k = 0; k < PROBES; k++) {
            means[k] += nodes->weights[i] * values[k];
            means[PROBES + k] += nodes->weights[i] * fabs(values[k]);
        }
    }
}

/* The fewest even nodes whose means do not depend on where they fall. A kink fails that. */
static bool choose_even_nodes(StepQuadrature *q) {
    static const double per_deviation[] = {2, 3, 4}, offsets[] = {0.5, 0.25, 0};
    const Marginal law = q->along.law;
    const double reach = q->along.reach;
    if (law.dim > 0 && law.dim < EVEN_DIM_MIN) return false;
    for (int k = 0; k < COUNT_OF(per_deviation); k++) {
        const int count = (int)(2 * reach * per_deviation[k]);
        double means[COUNT_OF(offsets)][2 * PROBES];
        bool agrees = true;
        for (int i = 0; i < COUNT_OF(offsets); i++) {
            even_rule(law, reach, count, offsets[i], &q->along_nodes);
            probe(q, &q->along_nodes, means[i]);
            for (int j = 0; j < PROBES; j++)
                agrees &= fabs(means[i][j] - means[0][j]) <= negligible_tail * means[0][PROBES + j];
        }
        if (!agrees) continue;
        even_rule(q->across.law, reach, count, 0, &q->across_nodes);
        return true;
    }
    return false;
}

/* For links of degree k, g^2 r2 has the degree 4k. */
static bool choose_exact_nodes(StepQuadrature *q) {
    const double count =
        2 * fmax(link_degree(&q->rule->teacher), link_degree(&q->rule->student)) + 1;
    return count <= SMALL_EIGEN_MAX && q->across.law.dim > 2 &&
           gauss_rule(q->along.law, (int)count, &q->along_nodes) &&
           gauss_rule(q->across.law, (int)count, &q->across_nodes);
}

bool step_quadrature_init(const Rule *rule, Marginal marginal, double dim, double spike,
                          StepQuadrature *quadrature) {
    StepQuadrature *q = quadrature;
    *q = (StepQuadrature){rule, dim, spike, .along.law = marginal};
    const int reach = choose_reach(q);
    if (!reach) return false;
    q->along = q->across = (Panels){marginal, reach, reach, gauss_legendre()};
    q->across.law.dim -= 1;
    q->error = negligible_tail;
    q->is_smooth = is_plain(rule) && (choose_exact_nodes(q) || choose_even_nodes(q));
    if (q->is_smooth) return true;
    const double deviation = sqrt(1 + spike);
    double unresolved = labels_cuts(&rule->labels, deviation, &q->teacher_cuts);
    q->all_cuts = q->teacher_cuts;
    if (!rule->is_matched)
        unresolved += labels_cuts(&(Labels){.link = &rule->student}, deviation, &q->all_cuts);
    unresolved += cuts_to_resolve(&q->all_cuts, slope_at, &rule->student, deviation);
    q->error += error_margin * unresolved;
    return true;
}

/* Given a and b, q over its mean has the relative variance 2 (D - d) / ((d - 2) D). This is Gauss's
 * rule of two points for a gamma variable of that variance, or one point where the mean will do. */
typedef struct {
    int count;
    double factors[2], weights[2];
} EnergyRule;

static EnergyRule energy_rule(const StepQuadrature *q) {
    const double c = q->dim > 2 ? 2 * (1 - q->dim / q->along.law.dim) / (q->dim - 2) : 0,
                 spread = sqrt(c * (1 + c)), tilt = spread / (1 + c);
    if (c == 0 || !rule_uses_length(q->rule)) return (EnergyRule){1, {1}, {1}};
    return (EnergyRule){2, {1 + c - spread, 1 + c + spread}, {(1 + tilt) / 2, (1 - tilt) / 2}};
}

typedef struct {
    double weight, index, across, rest; /* the teacher's index, b, and the mean of q */
} Point;

/* The usual case, in which g is linear in the label and free of r2, so that noise only adds to g^2.
 */
static void add_plain_point(const Rule *rule, StudentAt student, Point p, StepMoments *sums) {
    const double g = loss_slope(rule, student, link_at(&rule->teacher, p.index, NULL));
    sums->gain -= p.weight * g * p.across;
    sums->error += fabs(p.weight * g * p.across);
    const double weighted = p.weight * (g * g + square(2 * student.slope * rule->labels.noise));
    sums->across += weighted * square(p.across);
    sums->rest += weighted * p.rest;
}

static void add_point(const Rule *rule, const EnergyRule *energies, StudentAt student, Point p,
                      StepMoments *sums) {
    Nodes labels;
    labels_outcomes(&rule->labels, p.index, rule->look_ahead == 0, &labels);
    for (int k = 0; k < energies->count; k++) {
        const double rest = p.rest * energies->factors[k], energy = square(p.across) + rest;
        for (int i = 0; i < labels.count; i++) {
            const double g = rule_gradient(rule, student, labels.at[i], energy),
                         weighted = p.weight * energies->weights[k] * labels.weights[i] * g;
            sums->gain -= weighted * p.across;
            sums->error += fabs(weighted * p.across);
            sums->across += weighted * g * square(p.across);
            sums->rest += weighted * g * rest;
        }
    }
}

/* Without a spike, b given a is sqrt((D - a^2) / (D - 1)) times a variable of the marginal D - 1. A
 * spike maps the plane linearly, so that a grows and b leans on it. */
static StepMoments moments_at(const StepQuadrature *q, double angle) {
    const double m = sin(angle), s = cos(angle), inverse = 1 / q->along.law.dim,
                 widening = sqrt(1 + q->spike * m * m), lean = q->spike * m * s / square(widening),
                 stretch = sqrt(1 + q->spike) / widening,
                 least_weight = corner_weight * exp(-square(q->along.reach) / 2),
                 rest_scale = q->dim > 2 ? (q->dim - 2) / (1 - 2 * inverse) : 0;
    const EnergyRule energies = energy_rule(q);
    const bool has_plain_points = is_plain(q->rule);
    StepMoments sums = {0, 0, 0, 0};
    Nodes cut_outer, cut_inner;
    const Nodes *outer = q->is_smooth ? &q->along_nodes : &cut_outer,
                *inner = q->is_smooth ? &q->across_nodes : &cut_inner;
    if (!q->is_smooth) panels_rule(&q->along, &q->all_cuts, 0, widening, &cut_outer);
    for (int i = 0; i < outer->count; i++) {
        const double a = widening * outer->at[i], room = 1 - square(outer->at[i]) * inverse,
                     scale = sqrt(room / (1 - inverse)), center = (m + s * lean) * a;
        const StudentAt student = student_at(q->rule, a);
        if (!q->is_smooth && (i == 0 || q->teacher_cuts.count))
            panels_rule(&q->across, &q->teacher_cuts, center, s * stretch * scale, &cut_inner);
        for (int j = 0; j < inner->count; j++) {
            const double b = scale * inner->at[j], weight = outer->weights[i] * inner->weights[j];
            if (weight < least_weight) continue;
            const Point p = (Point){weight, center + s * stretch * b, lean * a + stretch * b,
                                    rest_scale * fabs(room - b * b * inverse)};
            if (has_plain_points)
                add_plain_point(q->rule, student, p, &sums);
            else
                add_point(q->rule, &energies, student, p, &sums);
        }
    }
    sums.error *= q->error;
    return sums;
}

typedef struct {
    const StepQuadrature *quadrature;
    const double *angles;
    StepMoments *moments;
} Table;

static planted_status fill_entry(void *context, int64_t task, Worker *worker) {
    const Table *table = context;
    table->moments[task] = moments_at(table->quadrature, table->angles[task]);
    return worker_advance(worker, 1);
}

planted_status step_moments(const Job *job, const StepQuadrature *quadrature, const double *angles,
                            int count, StepMoments *moments) {
    return pool_run(job, &(Tasks){"predicting", count, count, fill_entry,
                                  &(Table){quadrature, angles, moments}});
}
