#include "regression/inference/structure.h"

#include "linalg/vectors.h"
#include "regression/inference/held_out.h"
#include "regression/inference/signal.h"
#include "regression/search/starts.h"
#include "special/tails.h"

/* A spline beats a named link clearly if it leaves this share less deviance, which is a convention
 * for a gain that matters, and passes a test at this level. */
static const double link_margin = 0.05, link_level = 1e-3;

/* A gain in deviance below this much a row is rounding, even if both fits are exact. */
static const double row_gain_min = 1e-9;

/* Each half needs more rows than the rough spline's 11 coefficients. */
enum { SECOND_INDEX_ROWS_MIN = 40 };

/* With fewer rows in a half for each component, improving a start would mostly fit noise. */
enum { DESCENT_ROWS_PER_COMPONENT = 20 };
static const NewtonControl second_index_descent = {2, 1e-2, false};

/* The F test of a gain in deviance. One degree of freedom is added, as an empirical allowance for
 * choosing the penalty on the same rows. */
static double test_gain(const Estimate *curve, double gain, double extra_freedom,
                        double dispersion) {
    const Response *response = &curve->sample.response;
    const double left = error_freedom(response, total_freedom(curve));
    return gain > row_gain_min * (double)response->rows
               ? incomplete_beta(left / (left + gain / dispersion), left / 2,
                                 (fmax(0, extra_freedom) + 1) / 2)
               : 1;
}

planted_status test_linearity(const Estimate *line, const Estimate *curve, bool is_weak,
                              double *p_value) {
    Estimate same_columns = {.task = line->task};
    if (curve->strategy == STRATEGY_STEPWISE) {
        Baseline baseline;
        TRY(fit_baseline(&curve->sample, &baseline));
        TRY(estimate_line(&baseline, true, &same_columns));
        line = &same_columns;
    }
    const Smooth *curved = smooth_of(curve);
    const double turned = fmax(0, curve->fit.freedom - (is_weak ? 0 : line->fit.freedom));
    *p_value = test_gain(curve, smooth_of(line)->deviance - curved->deviance,
                         curved->freedom - LINE_FREEDOM + turned, curve->fit.dispersion.effective);
    return PLANTED_OK;
}

bool spline_beats_link(const Smooth *spline, const Estimate *named) {
    const double gain = smooth_of(named)->deviance - spline->deviance;
    return gain > link_margin * spline->deviance &&
           test_gain(named, gain, spline->freedom - smooth_of(named)->freedom, spline->dispersion) <
               link_level;
}

/* A cheap search, from the two principal Hessian directions and the best single column. Residuals
 * have next to no linear trend, so least squares would be no use as a start. */
static planted_status fit_rough_index(Newton *newton, Candidate *best) {
    const Sample *s = newton->sample;
    double *starts = NEW(s->job->scratch, double, (HESSIAN_STARTS + COLUMN_STARTS) * s->x.rank);
    TRY(job_memory(s->job));
    TRY(hessian_starts(s, s->response.y, starts));
    TRY(column_starts(s, starts + HESSIAN_STARTS * s->x.rank));
    NewtonControl descent = second_index_descent;
    if (s->response.rows <= DESCENT_ROWS_PER_COMPONENT * s->x.rank) descent.max_steps = 0;
    for (int i = 0; i <= HESSIAN_STARTS; i++) {
        Candidate candidate = {starts + i * s->x.rank, smooth_begin_rough(), 0};
        TRY(newton_descend(newton, &candidate, descent));
        if (i == 0 || candidate.smooth.objective < best->smooth.objective) *best = candidate;
    }
    newton_fit_curve(newton, best, true);
    return PLANTED_OK;
}

/* Fits one half of the rows, and predicts the other. */
static planted_status predict_other_half(const Sample *all, const int *halves, int half,
                                         double *predictions) {
    const int64_t r = all->x.rank;
    int64_t *rows = NEW(all->job->scratch, int64_t, all->response.rows), count = 0;
    Sample s;
    Newton newton;
    Candidate best;
    TRY(job_memory(all->job));
    for (int64_t i = 0; i < all->response.rows; i++)
        if (halves[i] == half) rows[count++] = i;
    if (2 * count < SECOND_INDEX_ROWS_MIN) return PLANTED_OK;
    TRY(sample_take(all, rows, count, r, &s));
    TRY(newton_create(&s, &newton));
    TRY(fit_rough_index(&newton, &best));
    for (int64_t i = 0; i < all->response.rows; i++) {
        const Curve *curve = &best.smooth.curve;
        if (halves[i] == half) continue;
        const double index = dot_f32(all->x.z + i * r, newton.parameters, r);
        predictions[i] = curve_at(curve, clamp(index, curve->low, curve->high)).value;
    }
    return PLANTED_OK;
}

/* A link that is named, monotone or straight may leave a curve along its own index. */
static void remove_own_curve(const Estimate *e, double *residuals) {
    const int64_t n = e->sample.response.rows;
    const Response response = {residuals, n, .family = FAMILY_GAUSSIAN};
    Smooth left = smooth_begin_tuned(&response);
    newton_project(e->newton, e->fit.candidate.direction);
    smooth_fit(&response, e->newton->index, true, &left);
    for (int64_t i = 0; i < n; i++)
        residuals[i] -= curve_at(&left.curve, e->newton->index[i]).value;
}

planted_status test_further_index(const Sample *sample, const double *residuals, double *p_value) {
    const int64_t n = smaller(sample->response.rows, TESTED_ROWS);
    double *predictions = NEW(sample->job->scratch, double, n);
    int *halves = NEW(sample->job->scratch, int, n);
    Sample all = *sample, s;
    all.linear.rank = 0;
    all.response = (Response){residuals, sample->response.rows, FAMILY_GAUSSIAN,
                              .groups = sample->response.groups};
    *p_value = 1;
    TRY(job_memory(sample->job));
    if (sample->x.rank < 2) return PLANTED_OK;
    TRY(sample_draw(&all, n, sample->x.rank, &s));
    /* Alternate groups make the halves, so that a sorted table splits evenly. */
    for (int64_t i = 0; i < n; i++)
        halves[i] = (int)(group_of(&s.response, i) % 2);
    for (int half = 0; half < 2; half++)
        TRY(predict_other_half(&s, halves, half, predictions));
    *p_value = held_out_p_value(&s.response, predictions, s.response.y);
    return PLANTED_OK;
}

planted_status test_second_index(const Estimate *estimate, const double *pearson, double *p_value) {
    const Sample *sample = &estimate->sample;
    double *residuals = CLONE(sample->job->scratch, double, pearson, sample->response.rows);
    TRY(job_memory(sample->job));
    if (!curve_is_spline(&smooth_of(estimate)->curve) || smooth_of(estimate)->trend)
        remove_own_curve(estimate, residuals);
    return test_further_index(sample, residuals, p_value);
}
