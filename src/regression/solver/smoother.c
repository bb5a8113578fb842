#include "regression/solver/smoother.h"

#include "regression/solver/expansion.h"
#include "regression/solver/penalty.h"

/* Budgets for Fisher scoring, which stops sooner once a step gains less than this share. */
enum { NEWTON_STEPS_MAX = 25, HALVINGS_MAX = 8 };
static const double newton_tolerance = 1e-7;

/* A spline bends within at most this many standard deviations each way, so that one extreme row
 * cannot stretch the segments that all others share. A Gaussian index passes it once in 1e10 rows.
 */
static const double index_limit = 6.5;

/* A constant index still needs segments of some width. */
static const double span_min = 1e-3;

/* What to add to a diagonal entry so that a singular system can be factored. It damps the step, and
 * does not move the optimum. A named link needs more, because its coefficients can be redundant, as
 * gain and stretch are for a power. The absolute part is for a segment with no rows. */
static const double spline_jitter = 1e-12, named_link_jitter = 1e-7, absolute_jitter = 1e-10;

/* A perfect fit's deviance is rounding, which may be negative. It is held to this much a row. */
static const double row_deviance_min = 1e-14;

/* A difference of the wrong sign is held at zero by this many times the rows' whole information. A
 * few rounds settle which are held; the budget ends a cycle. */
static const double holding_weight = 1e6;
enum { HOLDING_ROUNDS_MAX = 40 };

/* The penalised normal equations, for a change in the coefficients. */
typedef struct {
    Band matrix;
    double right[BAND_SIZE_MAX];
} System;

static System system_of(const Response *response, const Expansion *e, const Smooth *smooth) {
    System system = {.matrix = e->gram};
    COPY(system.right, e->gradient, e->gram.size);
    add_penalties(smooth, response->rows, &system.matrix, system.right);
    for (int i = 0; i < e->gram.size; i++)
        system.matrix.at[i][0] +=
            absolute_jitter +
            (smooth->curve.link ? named_link_jitter : spline_jitter) * system.matrix.at[i][0];
    return system;
}

/* Leaves the factor and the solution in the system. */
static bool solve(System *system) {
    if (!band_factor(&system->matrix)) return false;
    band_forward(&system->matrix, system->right, 1);
    band_backward(&system->matrix, system->right, 1);
    return true;
}

/* A B-spline is monotone if its coefficients are. This solves again with a heavy penalty on each
 * difference of the wrong sign (Bollaerts, Eilers and van Mechelen, 2006). */
static void keep_trend(const System *free, const Expansion *e, const Smooth *smooth,
                       double *change) {
    const double *c = smooth->curve.coefficients;
    uint64_t held = 0;
    for (int round = 0; round < HOLDING_ROUNDS_MAX; round++) {
        System system = *free;
        const uint64_t before = held;
        held = 0;
        for (int i = 0; i + 1 < e->gram.size; i++) {
            if (smooth->trend * (c[i + 1] + change[i + 1] - c[i] - change[i]) >= 0) continue;
            held |= UINT64_C(1) << i;
            add_difference(c, i, holding_weight * e->information, &system.matrix, system.right);
        }
        if (held == before || !solve(&system)) break;
        COPY(change, system.right, e->gram.size);
    }
    for (int i = 0; i + 1 < e->gram.size; i++)
        if (smooth->trend * (c[i + 1] + change[i + 1] - c[i] - change[i]) < 0)
            change[i + 1] = c[i] + change[i] - c[i + 1];
}

/* One Newton step under `to->penalty`, with the deviance that the expansion predicts for it. The
 * factor leaves out the trend's constraints, so errors that come from it are on the safe side. */
static void scoring_step(const Response *response, const Expansion *e, Smooth *to, double *change) {
    const int size = e->gram.size;
    const System free = system_of(response, e, to);
    System solved = free;
    to->deviance = to->objective = INFINITY;
    if (!solve(&solved)) return;
    to->factor = solved.matrix;
    COPY(change, solved.right, size);
    if (to->trend && curve_is_spline(&to->curve)) keep_trend(&free, e, to, change);
    add_scaled(to->curve.coefficients, 1, change, size);
    to->deviance =
        fmax(row_deviance_min * (double)response->rows,
             e->deviance - 2 * dot(e->gradient, change, size) + band_form(&e->gram, change));
    to->objective = to->deviance + add_penalties(to, response->rows, NULL, NULL);
}

/* Laplace's approximation to the restricted likelihood (Wood, 2011), up to a constant. The last
 * term integrates over the direction: a steep curve fits only a small part of the sphere. */
static double criterion_at(const Response *response, const Expansion *e, Smooth trial,
                           double exponent) {
    const double n = (double)response->rows, turns = fmax(trial.direction_freedom, 1e-9),
                 width = (trial.curve.high - trial.curve.low) / trial.curve.segments;
    double change[BAND_SIZE_MAX], determinant = 1, log_determinant = 0;
    trial.penalty = pow(10, exponent);
    trial.trend = 0;
    scoring_step(response, e, &trial, change);
    if (!isfinite(trial.objective)) return INFINITY;
    for (int i = 0; i < e->gram.size; i++) {
        determinant *= trial.factor.at[i][0];
        if (i % 8 < 7 && i + 1 < e->gram.size) continue; /* eight factors cannot overflow */
        log_determinant += 2 * log(determinant);
        determinant = 1;
    }
    const double left = fmax(1, n - LINE_FREEDOM - turns),
                 dispersion = trial.dispersion > 0 ? trial.dispersion : trial.objective / left,
                 steepness = add_steepness(&trial.curve, e->information, NULL, NULL);
    return (trial.dispersion > 0 ? trial.objective / dispersion : left * log(dispersion)) +
           log_determinant -
           (e->gram.size - LINE_FREEDOM) * log(n * trial.penalty / (width * width * width)) +
           turns * log1p(steepness / (dispersion * turns));
}

/* The penalties tried run from one that leaves a line to one that leaves the spline all but free.
 */
enum { PENALTY_EXPONENT_MAX = 3, PENALTY_EXPONENT_MIN = -10 };

/* Tries each power of ten, from the largest down so that a tie goes to the simpler curve. Then
 * steps half a power each way from the best so far, and then a quarter. */
static void tune_penalty(const Response *response, const Expansion *e, Smooth *smooth) {
    static const double refinements[] = {-0.5, 0.5, -0.25, 0.25};
    const int powers = PENALTY_EXPONENT_MAX - PENALTY_EXPONENT_MIN + 1;
    double best = PENALTY_EXPONENT_MAX;
    smooth->criterion = INFINITY;
    for (int trial = 0; trial < powers + COUNT_OF(refinements); trial++) {
        const double exponent = trial < powers ? PENALTY_EXPONENT_MAX - trial
                                               : best + refinements[trial - powers],
                     criterion = criterion_at(response, e, *smooth, exponent);
        if (criterion < smooth->criterion) best = exponent;
        smooth->criterion = fmin(smooth->criterion, criterion);
    }
    smooth->penalty = pow(10, best);
}

/* Newton's method, halving any step that does not lower the objective. Leaves `e` at the result. */
static void converge(const Response *response, const float *index, Expansion *e, Smooth *smooth) {
    const int64_t n = response->rows;
    double change[BAND_SIZE_MAX] = {0},
           objective = e->deviance + add_penalties(smooth, n, NULL, NULL);
    for (int step = 0; step < NEWTON_STEPS_MAX && isfinite(objective); step++) {
        Smooth trial = *smooth;
        scoring_step(response, e, &trial, change);
        smooth->factor = trial.factor;
        if (!isfinite(trial.objective)) objective = INFINITY;
        if (!(trial.objective < objective)) break;
        if (trial.objective > (1 - newton_tolerance) * objective) {
            /* So short a step needs no check. */
            *smooth = trial;
            return;
        }
        int halvings = 0;
        for (; halvings < HALVINGS_MAX; halvings++) {
            const Expansion there = expand(response, index, &trial.curve);
            if (there.deviance + add_penalties(&trial, n, NULL, NULL) < objective) {
                *e = there;
                break;
            }
            add_scaled(trial.curve.coefficients, -ldexp(0.5, -halvings), change, e->gram.size);
        }
        if (halvings == HALVINGS_MAX) break;
        smooth->curve = trial.curve;
        objective = e->deviance + add_penalties(smooth, n, NULL, NULL);
    }
    smooth->deviance = isfinite(objective) ? e->deviance : INFINITY;
    smooth->objective = objective;
}

void span_index(const float *index, int64_t rows, Curve *curve) {
    const double limit = curve_is_spline(curve) ? index_limit : INFINITY;
    float low = index[0], high = index[0];
#pragma omp simd reduction(min : low) reduction(max : high)
    for (int64_t i = 0; i < rows; i++) {
        low = index[i] < low ? index[i] : low;
        high = index[i] > high ? index[i] : high;
    }
    curve->low = fmax(low, -limit);
    curve->high = fmax(fmin(high, limit), curve->low + span_min);
    curve->seen_low = fmin(low, curve->low);
    curve->seen_high = fmax(high, curve->high);
}

/* The coefficient of a B-spline that lies nearest to a place on the index. */
static double knot_of(const Curve *curve, int i) {
    return curve->low + (i - 1) * (curve->high - curve->low) / curve->segments;
}

/* Moves a spline to a new range, and keeps its shape, as a start for Fisher scoring. */
static void move_knots(const Curve *before, Curve *curve) {
    const int last = curve_size(before) - 2;
    for (int i = 0; i <= last + 1; i++) {
        const double place =
            1 + (knot_of(curve, i) - before->low) * before->segments / (before->high - before->low);
        const int left = (int)clamp(floor(place), 0, last);
        const double *c = before->coefficients + left;
        curve->coefficients[i] = c[0] + (place - left) * (c[1] - c[0]);
    }
}

void smooth_fit(const Response *response, const float *index, bool tune, Smooth *smooth) {
    const Curve before = smooth->curve;
    const bool is_exact = expansion_is_exact(response, &before),
               is_spline = curve_is_spline(&before);
    double change[BAND_SIZE_MAX];
    span_index(index, response->rows, &smooth->curve);
    if (is_spline && !is_exact && before.high > before.low) move_knots(&before, &smooth->curve);
    Expansion e = expand(response, index, &smooth->curve);
    if (!is_exact) converge(response, index, &e, smooth);
    if (tune && is_spline) tune_penalty(response, &e, smooth);
    if (is_exact)
        scoring_step(response, &e, smooth, change);
    else if (tune && is_spline)
        converge(response, index, &e, smooth);
    if (!isfinite(smooth->objective)) return;
    const Band inverse = band_inverse(&smooth->factor);
    smooth->freedom = band_trace(&inverse, &e.gram);
    if (!before.link) smooth->steepness = add_steepness(&smooth->curve, 1, NULL, NULL);
}

static Smooth flat(const Response *response, Smooth smooth) {
    curve_rescale(&smooth.curve,
                  family_flat_value(response->family, response_mean(response), response->rows), 0);
    return smooth;
}

Smooth smooth_begin(const Response *response, int segments, double penalty) {
    return flat(response, (Smooth){.curve.segments = segments, .penalty = penalty});
}

Smooth smooth_begin_line(const Response *response) {
    return flat(response, (Smooth){.curve = {.segments = 1, .is_line = true}});
}

/* The middle of the range that tuning tries. It serves only until the first tuning. */
static const double first_penalty = 1e-3;

Smooth smooth_begin_tuned(const Response *response) {
    return smooth_begin(response, segments_for(response->rows), first_penalty);
}

void smooth_loosen(const Response *response, Smooth *smooth) {
    const Curve line = smooth->curve;
    Curve *curve = &smooth->curve;
    *curve = (Curve){.segments = segments_for(response->rows), .low = line.low, .high = line.high};
    for (int i = 0; i < curve_size(curve); i++)
        curve->coefficients[i] = curve_at(&line, knot_of(curve, i)).value;
    smooth->penalty = pow(10, PENALTY_EXPONENT_MAX);
}
