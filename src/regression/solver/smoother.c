#include "regression/solver/smoother.h"

enum { NEWTON_STEPS_MAX = 25, HALVINGS_MAX = 8 };

/* A rare row far out on the index must not stretch the segments that all others share. */
static const double index_reach = 6.5;

/* The deviance near the curve's coefficients: deviance - 2 pull'd + d'gram d for a change d. */
typedef struct {
    Band gram;
    double gradient[BAND_SIZE_MAX], deviance;
} Expansion;

static inline __attribute__((always_inline)) Expansion
expand_for(const Response *response, Family family, const float *index, const Curve curve) {
    Expansion e = {.gram.size = curve.segments + 3};
    double blocks[SEGMENTS_MAX][BAND + 1][BAND] = {{{0}}}, deviance = 0;
    for (int64_t i = 0; i < response->rows; i++) {
        const CurvePoint point = curve_at(&curve, index[i]);
        const double mean = family_mean(family, point.value),
                     weight = family_variance(family, mean);
        deviance += family_deviance(family, response->y[i], mean);
        for (int a = 0; a <= BAND; a++) {
            double factor = a < BAND ? weight * point.basis[a] : response->y[i] - mean;
            for (int b = 0; b < BAND; b++)
                blocks[point.first][a][b] += factor * point.basis[b];
        }
    }
    for (int s = 0; s < curve.segments; s++)
        for (int a = 0; a < BAND; a++) {
            e.gradient[s + a] += blocks[s][BAND][a];
            for (int b = a; b < BAND; b++)
                e.gram.at[s + a][b - a] += blocks[s][a][b];
        }
    e.deviance = isfinite(deviance) ? deviance : INFINITY;
    return e;
}

static bool is_linear(const Response *response, const Curve *curve) {
    return response->family == FAMILY_GAUSSIAN && !curve->link;
}

/* The common case gets a loop of its own, free of branches. */
static Expansion expand(const Response *response, const float *index, const Curve *curve) {
    return is_linear(response, curve) ? expand_for(response, FAMILY_GAUSSIAN, index, *curve)
                                      : expand_for(response, response->family, index, *curve);
}

static const double second_difference[] = {1, -2, 1};

/* The faint ridge keeps a perfectly separated 0/1 response from running off to infinity. */
static double ridge_of(const Response *response) {
    return response->family == FAMILY_GAUSSIAN ? 0 : 1e-4;
}

static double penalty_term(const Response *response, const Smooth *smooth) {
    const double *c = smooth->curve.coefficients;
    double roughness = 0;
    for (int i = 0; !smooth->curve.link && i <= smooth->curve.segments; i++)
        roughness += square(dot(second_difference, c + i, 3));
    return (double)response->rows * smooth->penalty * roughness +
           ridge_of(response) * dot(c, c, smooth->curve.segments + 3);
}

/* One Newton step under `to->penalty`, with the deviance that the expansion predicts for it. */
static void newton_step(const Response *response, const Expansion *e, Smooth *to, double *change) {
    const int size = e->gram.size;
    const double weight = (double)response->rows * to->penalty;
    double *c = to->curve.coefficients;
    to->factor = e->gram;
    for (int i = 0; i < size; i++) {
        /* A named link's coefficients can be redundant, as gain and stretch are for a power. */
        to->factor.at[i][0] +=
            ridge_of(response) + (to->curve.link ? 1e-7 : 1e-12) * e->gram.at[i][0] + 1e-10;
        change[i] = e->gradient[i] - ridge_of(response) * c[i];
    }
    for (int i = 0; !to->curve.link && i + 2 < size; i++) {
        add_scaled(change + i, -weight * dot(second_difference, c + i, 3), second_difference, 3);
        for (int a = 0; a < 3; a++)
            add_scaled(to->factor.at[i + a], weight * second_difference[a], second_difference + a,
                       3 - a);
    }
    to->deviance = to->objective = INFINITY;
    if (!band_factor(&to->factor)) return;
    band_forward(&to->factor, change, 1);
    band_backward(&to->factor, change, 1);
    add_scaled(c, 1, change, size);
    const Band inverse = band_inverse(&to->factor);
    to->freedom = band_trace(&inverse, &e->gram);
    to->deviance =
        fmax(1e-14 * (double)response->rows, e->deviance - 2 * dot(e->gradient, change, size) +
                                                 band_form(&e->gram, change, 0, size));
    to->objective = to->deviance + penalty_term(response, to);
}

static double score_at(const Response *response, const Expansion *e, Smooth trial,
                       double exponent) {
    double change[BAND_SIZE_MAX];
    trial.penalty = pow(10, exponent);
    newton_step(response, e, &trial, change);
    return gcv_score(trial.deviance, trial.freedom, 0, response->rows);
}

/* By decades, from the stiffest down so that ties go to the simpler curve, and then more finely. */
static double best_penalty(const Response *response, const Expansion *e, const Smooth *smooth) {
    double best = 3, least = INFINITY;
    for (int trial = 0; trial < 15; trial++) {
        double exponent =
            trial <= 10 ? 3 - trial : best + (trial % 2 ? -1 : 1) * (trial <= 12 ? 0.5 : 0.25);
        double score = score_at(response, e, *smooth, exponent);
        if (score < least) best = exponent;
        least = fmin(least, score);
    }
    return pow(10, best);
}

/* Cross-validation cannot see what a curve does between lone rows, and would let it swing through
 * two odd ones. So a sharp bend must cost at least the noise's variance. A smaller `bend` would
 * flatten real waves on few rows. */
static double least_penalty(const Response *response, const Expansion *e, Smooth fitted) {
    const double n = (double)response->rows, bend = 20.0 / fitted.curve.segments;
    double change[BAND_SIZE_MAX];
    newton_step(response, e, &fitted, change);
    return isfinite(fitted.deviance) ? fitted.deviance / n / square(bend) / n : 0;
}

/* Newton's method, halving any step that does not lower the objective. Leaves `e` at the result. */
static void converge(const Response *response, const float *index, Expansion *e, Smooth *smooth) {
    double change[BAND_SIZE_MAX], objective = e->deviance + penalty_term(response, smooth);
    for (int step = 0; step < NEWTON_STEPS_MAX && isfinite(objective); step++) {
        Smooth trial = *smooth;
        newton_step(response, e, &trial, change);
        smooth->factor = trial.factor;
        smooth->freedom = trial.freedom;
        if (!isfinite(trial.objective)) objective = INFINITY;
        if (!(trial.objective < (1 - 1e-7) * objective)) break;
        int halvings = 0;
        for (; halvings < HALVINGS_MAX; halvings++) {
            const Expansion there = expand(response, index, &trial.curve);
            if (there.deviance + penalty_term(response, &trial) < objective) {
                *e = there;
                break;
            }
            add_scaled(trial.curve.coefficients, -ldexp(0.5, -halvings), change, e->gram.size);
        }
        if (halvings == HALVINGS_MAX) break;
        smooth->curve = trial.curve;
        objective = e->deviance + penalty_term(response, smooth);
    }
    smooth->deviance = isfinite(objective) ? e->deviance : INFINITY;
    smooth->objective = objective;
}

static void span_index(const float *index, int64_t rows, Curve *curve) {
    float low = index[0], high = index[0];
#pragma omp simd reduction(min : low) reduction(max : high)
    for (int64_t i = 0; i < rows; i++) {
        low = index[i] < low ? index[i] : low;
        high = index[i] > high ? index[i] : high;
    }
    curve->low = curve->link ? low : fmax(low, -index_reach);
    curve->high = fmax(curve->link ? high : fmin(high, index_reach), curve->low + 1e-6);
}

void smooth_fit(const Response *response, const float *index, bool tune, Smooth *smooth) {
    span_index(index, response->rows, &smooth->curve);
    Expansion e = expand(response, index, &smooth->curve);
    if (is_linear(response, &smooth->curve)) {
        double change[BAND_SIZE_MAX];
        if (tune) {
            smooth->penalty = best_penalty(response, &e, smooth);
            smooth->penalty = fmax(smooth->penalty, least_penalty(response, &e, *smooth));
        }
        newton_step(response, &e, smooth, change);
        return;
    }
    converge(response, index, &e, smooth);
    for (int round = 0; tune && !smooth->curve.link && round < 2; round++) {
        smooth->penalty = best_penalty(response, &e, smooth);
        converge(response, index, &e, smooth);
    }
}

double penalty_for_uneven_noise(const Response *response, const float *index,
                                const Smooth *smooth) {
    if (!is_linear(response, &smooth->curve) || !isfinite(smooth->objective))
        return smooth->penalty;
    const Expansion e = expand(response, index, &smooth->curve);
    const Band fitted_inverse = band_inverse(&smooth->factor);
    Band noise = {
        .size = e.gram.size}; /* the normal matrix, weighted by squared leave-one-out residuals */
    for (int64_t i = 0; i < response->rows; i++) {
        const CurvePoint point = curve_at(&smooth->curve, index[i]);
        double miss = (response->y[i] - point.value) /
                      fmax(0.2, 1 - band_form(&fitted_inverse, point.basis, point.first, BAND));
        for (int a = 0; a < BAND; a++)
            add_scaled(noise.at[point.first + a], square(miss) * point.basis[a], point.basis + a,
                       BAND - a);
    }
    double best = smooth->penalty, least = INFINITY, change[BAND_SIZE_MAX];
    for (int step = 0; step <= 12; step++) {
        Smooth trial = *smooth;
        trial.penalty = fmin(LINE_PENALTY, smooth->penalty * pow(10, step / 2.0));
        newton_step(response, &e, &trial, change);
        if (!isfinite(trial.deviance)) break;
        const Band inverse = band_inverse(&trial.factor);
        double risk = trial.deviance + 4 * band_trace(&inverse, &noise);
        if (risk < least) best = trial.penalty;
        least = fmin(least, risk);
    }
    return best;
}

Smooth smooth_begin(const Response *response, int segments, double penalty) {
    Smooth smooth = {.curve.segments = segments, .penalty = penalty};
    double mean = mean_of(response->y, response->rows);
    if (response->family != FAMILY_GAUSSIAN)
        mean = (mean * (double)response->rows + 0.5) / (double)(response->rows + 1);
    curve_rescale(&smooth.curve, family_value(response->family, mean), 0);
    return smooth;
}

/* Regresses the spline on link(shift + stretch t) at some of the rows. Returns what that explains.
 */
static double match_spline(const Curve *spline, const float *index, int64_t rows, Curve *named) {
    enum { POINTS = 128 };
    double x[POINTS], y[POINTS], *c = named->coefficients;
    const int64_t count = smaller(POINTS, rows);
    for (int64_t i = 0; i < count; i++) {
        double t = index[i * rows / count];
        x[i] = link_at(named->link, c[CURVE_SHIFT] + c[CURVE_STRETCH] * t, NULL);
        y[i] = curve_at(spline, t).value;
    }
    const double x_mean = mean_of(x, count);
    for (int64_t i = 0; i < count; i++)
        x[i] -= x_mean;
    c[CURVE_GAIN] = dot(x, y, count) / dot(x, x, count);
    c[CURVE_OFFSET] = mean_of(y, count) - c[CURVE_GAIN] * x_mean;
    for (int end = 0; end < 2; end++)
        if (!isfinite(curve_at(named, end ? named->high : named->low).value)) return NAN;
    return dot(x, x, count) > 1e-16 * square(x_mean) ? c[CURVE_GAIN] * dot(x, y, count) : NAN;
}

void smooth_adopt_link(const Response *response, const float *index, const Link *link,
                       Smooth *smooth) {
    const Curve spline = smooth->curve;
    Curve trial = {.link = link, .segments = 1};
    span_index(index, response->rows, &trial);
    smooth->curve = trial;
    double most = 0;
    /* Plain values come first, and later ones must do clearly better. */
    for (int size = 0; size < 25; size++)
        for (int place = 0; place < 2 * 25; place++) {
            int octaves = (size + 1) / 2 * (size % 2 ? 1 : -1),
                offset = (place / 2 + 1) / 2 * (place / 2 % 2 ? 1 : -1);
            double stretch = (place % 2 ? -1 : 1) * exp2(octaves / 3.5);
            trial.coefficients[CURVE_STRETCH] = stretch;
            trial.coefficients[CURVE_SHIFT] =
                offset * (0.2 + 0.02 * offset * copysign(1, offset)) * fmax(1, fabs(stretch));
            double explained = match_spline(&spline, index, response->rows, &trial);
            if (!(explained > (1 + 1e-6) * most)) continue;
            most = explained;
            smooth->curve = trial;
        }
    smooth_fit(response, index, false, smooth);
}
