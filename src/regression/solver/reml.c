#include "regression/solver/reml.h"

/* The ridge runs from one that shrinks the weakest component by a thousandth, to one that leaves a
 * thousandth of the strongest. */
static const double ridge_range = 1e3;

/* The tuning has settled once a step moves the ridge by less than this share, and the curve by less
 * than so many degrees of freedom. Both are far within REML's own sampling error. */
static const double ridge_tolerance = 0.1, freedom_tolerance = 0.1;

/* After this many steps the penalties are held, so that two rival settings cannot alternate. */
enum { TUNED_STEPS_MAX = 12 };

void reml_begin_linear(const Sample *s, const double *scores, bool shrinks, TunedFit *fit) {
    const int64_t r = s->x.rank;
    const double n = (double)s->response.rows, *variances = s->x.variances,
                 total = dot(scores, scores, s->response.rows), step = sqrt(10);
    double *direction = fit->candidate.direction, least = INFINITY, best = 0;
    sample_moment(s, scores, 0, direction);
    for (int i = 0; shrinks; i++) {
        const double ridge = ridge_range * variances[0] / pow(step, i);
        double left = total, determinant = 0;
        if (ridge < variances[r - 1] / ridge_range) break;
        for (int64_t k = 0; k < r; k++) {
            left -= square(direction[k]) / n / (1 + ridge / variances[k]);
            determinant += log1p(variances[k] / ridge);
        }
        const double criterion = (n - 1) * log(left) + determinant;
        if (criterion < least || i == 0) best = ridge;
        least = fmin(least, criterion);
    }
    fit->freedom = 0;
    for (int64_t k = 0; k < r; k++) {
        direction[k] /= 1 + best / variances[k];
        fit->freedom += 1 / (1 + best / variances[k]);
    }
    fit->freedom = fmax(0, fit->freedom - 1);
    fit->candidate.ridge = best;
    if (normalise(direction, r) == 0) direction[0] = 1;
}

/* At REML's optimum the ridge's penalty is the dispersion times the degrees of freedom that it
 * leaves. Solving that for the ridge is the update of Fellner and Schall (Wood and Fasiolo, 2017).
 * The curve's scale is one of those degrees. */
static double updated_ridge(const Newton *newton, const TunedFit *fit) {
    const Sample *s = newton->sample;
    const Smooth *smooth = &fit->candidate.smooth;
    const double n = (double)s->response.rows, information = fit->dispersion.information / n,
                 size = n * smooth->steepness * squared_coefficients(s, fit->candidate.direction),
                 freedom = fit->freedom + information / (information + smooth->ridge);
    return clamp(fit->dispersion.effective * freedom / (size + 1e-300),
                 information * s->x.variances[s->x.rank - 1] / ridge_range,
                 information * s->x.variances[0] * ridge_range);
}

/* A smoother curve misses more in its tails, which would pass for noise and smooth it further. So
 * the effective dispersion may rise against Pearson's only while the curve gains freedom. */
static void update_dispersion(Dispersion now, Dispersion *known) {
    if (now.curve_freedom < known->curve_freedom + freedom_tolerance)
        now.effective = fmin(now.effective, now.pearson * known->effective / known->pearson);
    *known = now;
}

/* Returns whether the penalties stayed as they were. */
static bool retune(Newton *newton, bool tunes_ridge, TunedFit *fit) {
    Candidate *candidate = &fit->candidate;
    Smooth *smooth = &candidate->smooth;
    const double ridge = candidate->ridge, curve_freedom = smooth->freedom,
                 freedom = fit->freedom + (double)newton->sample->linear.rank;
    update_dispersion(measure_dispersion(newton, candidate, freedom), &fit->dispersion);
    smooth->dispersion = fit->dispersion.effective;
    smooth->direction_freedom = fit->freedom;
    if (tunes_ridge) candidate->ridge = updated_ridge(newton, fit);
    if (tunes_ridge || curve_is_spline(&smooth->curve)) newton_fit_curve(newton, candidate, true);
    return fabs(candidate->ridge - ridge) <= ridge_tolerance * ridge &&
           fabs(smooth->freedom - curve_freedom) < freedom_tolerance;
}

/* Too high a first freedom gives too strong a ridge, which flattens the curve, and the fit never
 * recovers. So it is lowered until it is what its own ridge would leave in a linear model. */
static void lower_freedom(const Newton *newton, TunedFit *fit) {
    const Sample *s = newton->sample;
    fit->dispersion = measure_dispersion(newton, &fit->candidate, (double)s->linear.rank);
    const double information = fit->dispersion.information / (double)s->response.rows;
    for (int step = 0; step < TUNED_STEPS_MAX; step++) {
        const double ridge = updated_ridge(newton, fit) / information;
        double freedom = -1;
        for (int64_t k = 0; k < s->x.rank; k++)
            freedom += 1 / (1 + ridge / s->x.variances[k]);
        fit->freedom = clamp(freedom, 0, fit->freedom);
    }
    fit->dispersion = (Dispersion){0};
}

static planted_status converge(Newton *newton, RemlControl control, TunedFit *fit) {
    Candidate *candidate = &fit->candidate;
    const Smooth *smooth = &candidate->smooth;
    for (int step = 0; step < control.max_steps && isfinite(smooth->objective); step++) {
        const double tolerance = control.tolerance * fit->dispersion.pearson / smooth->objective,
                     gain = newton_step(newton, candidate, tolerance);
        const bool tunes = step < TUNED_STEPS_MAX;
        if (control.tunes_ridge && tunes) fit->freedom = newton_freedom(newton, candidate);
        if ((!tunes || retune(newton, control.tunes_ridge, fit)) && gain < tolerance) break;
        TRY(job_progress(newton->sample->job, "fitting", (double)step / control.max_steps));
    }
    return PLANTED_OK;
}

/* Its rows weigh the same, so its information is diagonal and truncation loses nothing. */
static bool is_ridge_regression(const Newton *newton, const Smooth *smooth) {
    return smooth->curve.is_line && family_traits(newton->response.family).is_least_squares &&
           !newton->response.weights;
}

planted_status reml_fit(Newton *newton, RemlControl control, TunedFit *fit) {
    Candidate *candidate = &fit->candidate;
    const Smooth *smooth = &candidate->smooth;
    TRY(newton_descend(newton, candidate, (NewtonControl){0}));
    if (!control.tunes_ridge) fit->freedom = (double)(newton->sample->x.rank - 1);
    if (control.tunes_ridge && fit->freedom_is_bound && isfinite(smooth->objective))
        lower_freedom(newton, fit);
    fit->freedom_is_bound = false;
    if (isfinite(smooth->objective))
        retune(newton, control.tunes_ridge && !smooth->curve.is_line, fit);
    TRY(converge(newton, control, fit));
    if (!control.is_final || !newton->truncated || is_ridge_regression(newton, smooth))
        return PLANTED_OK;
    newton->needs_full_steps = true;
    const planted_status status = converge(newton, control, fit);
    newton->needs_full_steps = false;
    return status;
}
