#include "regression/solver/smoother.h"

/* Budgets for Fisher scoring, which stops sooner once a step gains less than this share. */
enum { NEWTON_STEPS_MAX = 25, HALVINGS_MAX = 8 };
static const double newton_tolerance = 1e-7;

/* A spline spans at most this many standard deviations each way, so that one extreme row cannot
 * stretch the segments that all others share. A Gaussian index passes it once in 1e10 rows. */
static const double index_limit = 6.5;

/* A constant index still needs segments of some width. */
static const double span_min = 1e-6;

/* For a change d in the curve's coefficients, the deviance is about
 * deviance - 2 gradient'd + d'gram d. The gradient is that of the log-likelihood. */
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
        const double mean = family_mean(family, point.value), weight = family_weight(family, mean);
        deviance += family_deviance(family, response->y[i], mean);
        for (int a = 0; a <= BAND; a++) {
            double factor =
                a < BAND ? weight * point.basis[a] : family_score(family, response->y[i], mean);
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

static bool is_linear_least_squares(const Response *response, const Curve *curve) {
    return family_traits(response->family).is_least_squares && !curve->link;
}

/* The common case gets a loop of its own, free of branches. */
static Expansion expand(const Response *response, const float *index, const Curve *curve) {
    return is_linear_least_squares(response, curve)
               ? expand_for(response, FAMILY_GAUSSIAN, index, *curve)
               : expand_for(response, response->family, index, *curve);
}

static const double second_difference[] = {1, -2, 1};

/* Without a ridge, separated classes or a run of zero counts would drive the coefficients to
 * infinity. This one is a normal prior with a standard deviation of 100, far beyond any real logit.
 */
static double ridge_of(const Response *response) {
    return family_traits(response->family).is_least_squares ? 0 : 1e-4;
}

static double penalty_term(const Response *response, const Smooth *smooth) {
    const double *c = smooth->curve.coefficients;
    double roughness = 0;
    for (int i = 0; !smooth->curve.link && i <= smooth->curve.segments; i++)
        roughness += square(dot(second_difference, c + i, 3));
    return (double)response->rows * smooth->penalty * roughness +
           ridge_of(response) * dot(c, c, smooth->curve.segments + 3);
}

/* What to add to a diagonal entry so that a singular system can be factored. It damps the step, and
 * does not move the optimum. A named link needs more, because its coefficients can be redundant, as
 * gain and stretch are for a power. The absolute part is for a segment with no rows. */
static const double spline_jitter = 1e-12, named_link_jitter = 1e-7, absolute_jitter = 1e-10;

/* A perfect fit's deviance is rounding, which may be negative. It is held to this much a row. */
static const double row_deviance_min = 1e-14;

/* One Newton step under `to->penalty`, with the deviance that the expansion predicts for it. */
static void newton_step(const Response *response, const Expansion *e, Smooth *to, double *change) {
    const int size = e->gram.size;
    const double weight = (double)response->rows * to->penalty;
    double *c = to->curve.coefficients;
    to->factor = e->gram;
    for (int i = 0; i < size; i++) {
        to->factor.at[i][0] +=
            ridge_of(response) +
            (to->curve.link ? named_link_jitter : spline_jitter) * e->gram.at[i][0] +
            absolute_jitter;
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
    to->deviance = fmax(row_deviance_min * (double)response->rows,
                        e->deviance - 2 * dot(e->gradient, change, size) +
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

/* The penalties tried run from one that leaves a line to one that leaves the spline all but free.
 */
enum { PENALTY_EXPONENT_MAX = 3, PENALTY_EXPONENT_MIN = -7 };

/* Tries each power of ten, from the largest down so that a tie goes to the simpler curve. Then
 * steps half a power each way from the best so far, and then a quarter. */
static double best_penalty(const Response *response, const Expansion *e, const Smooth *smooth) {
    static const double refinements[] = {-0.5, 0.5, -0.25, 0.25};
    const int powers = PENALTY_EXPONENT_MAX - PENALTY_EXPONENT_MIN + 1;
    double best = PENALTY_EXPONENT_MAX, least = INFINITY;
    for (int trial = 0; trial < powers + COUNT_OF(refinements); trial++) {
        double exponent =
            trial < powers ? PENALTY_EXPONENT_MAX - trial : best + refinements[trial - powers];
        double score = score_at(response, e, *smooth, exponent);
        if (score < least) best = exponent;
        least = fmin(least, score);
    }
    return pow(10, best);
}

/* GCV judges a curve only at the rows, so it would let one swing widely between isolated rows. This
 * floor on the penalty makes a second difference of sharp_bend / segments cost as much as one row's
 * noise. The value is a compromise: a larger one lets the swings back, and a smaller one flattens
 * real waves in small tables. */
static const double sharp_bend = 20;

static double least_penalty(const Response *response, const Expansion *e, Smooth fitted) {
    const double n = (double)response->rows, bend = sharp_bend / fitted.curve.segments;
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
        if (!(trial.objective < (1 - newton_tolerance) * objective)) break;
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

void span_index(const float *index, int64_t rows, Curve *curve) {
    float low = index[0], high = index[0];
#pragma omp simd reduction(min : low) reduction(max : high)
    for (int64_t i = 0; i < rows; i++) {
        low = index[i] < low ? index[i] : low;
        high = index[i] > high ? index[i] : high;
    }
    curve->low = curve->link ? low : fmax(low, -index_limit);
    curve->high = fmax(curve->link ? high : fmin(high, index_limit), curve->low + span_min);
}

void smooth_fit(const Response *response, const float *index, bool tune, Smooth *smooth) {
    span_index(index, response->rows, &smooth->curve);
    Expansion e = expand(response, index, &smooth->curve);
    if (is_linear_least_squares(response, &smooth->curve)) {
        double change[BAND_SIZE_MAX];
        if (tune) {
            smooth->penalty = best_penalty(response, &e, smooth);
            smooth->penalty = fmax(smooth->penalty, least_penalty(response, &e, *smooth));
        }
        newton_step(response, &e, smooth, change);
        return;
    }
    converge(response, index, &e, smooth);
    /* The best penalty depends on the weights, which depend on the fit, so the two alternate. */
    enum { TUNING_ROUNDS = 2 };
    for (int round = 0; tune && !smooth->curve.link && round < TUNING_ROUNDS; round++) {
        smooth->penalty = best_penalty(response, &e, smooth);
        converge(response, index, &e, smooth);
    }
}

/* The normal matrix with each row weighted by its squared leave-one-out residual, which estimates
 * its variance. An isolated row has a leverage near 1, so its residual is inflated at most 5 times.
 */
static Band variance_weighted_gram(const Response *response, const float *index,
                                   const Smooth *smooth) {
    const double unexplained_min = 0.2;
    const Band inverse = band_inverse(&smooth->factor);
    Band gram = {.size = smooth->curve.segments + 3};
    for (int64_t i = 0; i < response->rows; i++) {
        const CurvePoint point = curve_at(&smooth->curve, index[i]);
        const double leverage = band_form(&inverse, point.basis, point.first, BAND),
                     residual =
                         (response->y[i] - point.value) / fmax(unexplained_min, 1 - leverage);
        for (int a = 0; a < BAND; a++)
            add_scaled(gram.at[point.first + a], square(residual) * point.basis[a], point.basis + a,
                       BAND - a);
    }
    return gram;
}

/* Minimises Mallows' Cp for unequal variances, deviance + 2 sum(leverage x variance), with the
 * second term inflated as in GCV. It steps up by half powers of ten. */
double penalty_for_uneven_noise(const Response *response, const float *index,
                                const Smooth *smooth) {
    enum { STEPS = 12 };
    if (!is_linear_least_squares(response, &smooth->curve) || !isfinite(smooth->objective))
        return smooth->penalty;
    const Expansion e = expand(response, index, &smooth->curve);
    const Band noise = variance_weighted_gram(response, index, smooth);
    double best = smooth->penalty, least = INFINITY, change[BAND_SIZE_MAX];
    for (int step = 0; step <= STEPS; step++) {
        Smooth trial = *smooth;
        trial.penalty = fmin(LINE_PENALTY, smooth->penalty * pow(10, step / 2.0));
        newton_step(response, &e, &trial, change);
        if (!isfinite(trial.deviance)) break;
        const Band inverse = band_inverse(&trial.factor);
        double risk = trial.deviance + 2 * GCV_INFLATION * band_trace(&inverse, &noise);
        if (risk < least) best = trial.penalty;
        least = fmin(least, risk);
    }
    return best;
}

Smooth smooth_begin(const Response *response, int segments, double penalty) {
    Smooth smooth = {.curve.segments = segments, .penalty = penalty};
    const double mean = mean_of(response->y, response->rows);
    curve_rescale(&smooth.curve, family_flat_value(response->family, mean, response->rows), 0);
    return smooth;
}

Smooth smooth_begin_tuned(const Response *response) {
    /* The middle of the range that tuning tries. It serves only until the first tuning. */
    const double first_penalty = 1e-2;
    return smooth_begin(response, segments_for(response->rows), first_penalty);
}
