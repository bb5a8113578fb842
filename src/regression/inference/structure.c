#include "regression/inference/structure.h"

#include "regression/inference/cross_validation.h"
#include "regression/search/starts.h"
#include "special/tails.h"

/* Any number of segments gives the same line. */
enum { LINE_SEGMENTS = 4 };

/* The line is first fitted along the curve's direction. To save time, it gets a direction of its
 * own only if its deviance is within this factor of the curve's, so that the test could be close.
 */
static const double close_deviance_ratio = 1.5;
static const NewtonControl line_descent = {8, 1e-5, false};

/* Below this held-out R^2 the direction is loosely determined, and the search may have turned it to
 * suit a curve. Empirical. */
static const double weak_fit_r2 = 0.2;

/* A gain in deviance below this much a row is rounding, even if both fits are exact. */
static const double row_gain_min = 1e-9;

/* Each half needs more rows than the rough spline's 11 coefficients. */
enum { SECOND_INDEX_ROWS_MIN = 40 };

/* With fewer rows in a half for each component, improving a start would mostly fit noise. */
enum { DESCENT_ROWS_PER_COMPONENT = 20 };
static const NewtonControl second_index_descent = {2, 1e-2, false};

/* The degrees of freedom that the curve has over a line. One more is an empirical allowance for
 * choosing its penalty on the same rows. */
static double extra_freedom(const Estimate *estimate, const Evidence *evidence) {
    const bool is_weak = evidence->held_out_r2 <= weak_fit_r2; /* a clear fit has NaN */
    return fmax(estimate->candidate.smooth.freedom - LINE_FREEDOM, 0) + 1 +
           (is_weak ? estimate->freedom : 0);
}

planted_status test_linearity(const Estimate *estimate, const Evidence *evidence, double *p_value) {
    const Sample *s = &estimate->sample;
    const Smooth *curved = &estimate->candidate.smooth;
    Candidate line = {CLONE(s->job->scratch, double, estimate->candidate.direction, s->rank),
                      smooth_begin(&s->response, LINE_SEGMENTS, LINE_PENALTY),
                      estimate->candidate.ridge};
    TRY(job_memory(s->job));
    newton_fit_curve(estimate->newton, &line, false);
    if (line.smooth.deviance < close_deviance_ratio * curved->deviance)
        newton_descend(estimate->newton, &line, line_descent);
    const double n = (double)s->response.rows, gain = line.smooth.deviance - curved->deviance,
                 extra = extra_freedom(estimate, evidence),
                 left = fmax(1, n - curved->freedom - estimate->freedom);
    if (family_traits(s->response.family).has_known_dispersion)
        *p_value = chi_squared_tail(gain, extra);
    else if (gain > row_gain_min * n) /* the F test */
        *p_value = incomplete_beta(curved->deviance / line.smooth.deviance, left / 2, extra / 2);
    else
        *p_value = 1;
    return PLANTED_OK;
}

/* A cheap search, from the two principal Hessian directions and the best single column. Residuals
 * have next to no linear trend, so least squares would be no use as a start. */
static planted_status fit_rough_index(Newton *newton, Candidate *best) {
    const Sample *s = newton->sample;
    double *starts = NEW(s->job->scratch, double, (HESSIAN_STARTS + COLUMN_STARTS) * s->rank);
    TRY(job_memory(s->job));
    TRY(hessian_starts(s, s->response.y, starts));
    TRY(column_starts(s, starts + HESSIAN_STARTS * s->rank));
    NewtonControl descent = second_index_descent;
    if (s->response.rows <= DESCENT_ROWS_PER_COMPONENT * s->rank) descent.max_steps = 0;
    for (int i = 0; i <= HESSIAN_STARTS; i++) {
        Candidate candidate = {starts + i * s->rank, smooth_begin_rough(), 0};
        newton_descend(newton, &candidate, descent);
        if (i == 0 || candidate.smooth.objective < best->smooth.objective) *best = candidate;
    }
    newton_fit_curve(newton, best, true);
    return PLANTED_OK;
}

/* Fits one half of the rows, and predicts the other. */
static planted_status predict_other_half(const Sample *all, int half, double *predictions) {
    const int64_t rows = all->response.rows / 2, fitted = half * rows, other = rows - fitted;
    Sample s = *all;
    s.z += fitted * s.rank;
    s.response.y += fitted;
    s.response.rows = rows;
    Newton newton;
    Candidate best;
    TRY(newton_create(&s, &newton));
    TRY(fit_rough_index(&newton, &best));
    s.z = all->z + other * s.rank;
    newton_project(&newton, best.direction);
    for (int64_t i = 0; i < rows; i++)
        predictions[other + i] = curve_at(&best.smooth.curve, newton.index[i]).value;
    return PLANTED_OK;
}

planted_status test_second_index(const Estimate *estimate, const double *residuals,
                                 double *p_value) {
    const Sample *s = &estimate->sample;
    const int64_t r = s->rank, n = smaller(s->response.rows, TESTED_ROWS) / 2 * 2;
    *p_value = 1;
    if (r < 2 || n < SECOND_INDEX_ROWS_MIN) return PLANTED_OK;
    /* Alternate rows make the halves, so that a sorted table splits evenly. */
    float *z = NEW(s->job->scratch, float, n *r);
    double *y = NEW(s->job->scratch, double, n), *predictions = NEW(s->job->scratch, double, n);
    TRY(job_memory(s->job));
    for (int64_t i = 0; i < n; i++) {
        const int64_t from = i * s->response.rows / n, to = i / 2 + i % 2 * (n / 2);
        COPY(z + to * r, s->z + from * r, r);
        y[to] = residuals[from];
    }
    Sample halves = *s;
    halves.z = z;
    halves.response = (Response){y, n, FAMILY_GAUSSIAN};
    for (int half = 0; half < 2; half++)
        TRY(predict_other_half(&halves, half, predictions));
    *p_value = held_out_p_value(predictions, y, n);
    return PLANTED_OK;
}
