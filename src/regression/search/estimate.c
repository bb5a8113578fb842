#include "regression/search/estimate.h"

#include "regression/search/search.h"
#include "regression/search/stepwise.h"

static const NewtonControl final_descent = {20, 1e-5, true}, ridge_descent = {10, 1e-3, true};

/* A ridge biases the direction, so a fit with one has no standard errors. By convention it must
 * then lower the score by 2%, and save two degrees of freedom, to be worth that loss. */
static const double ridge_margin = 0.98, ridge_saving = 2;

/* Estimating the direction adds about components / rows to the prediction error, and a ridge can
 * save no more. With this many rows for each component, that is the 2% margin. */
enum { RIDGE_ROWS_PER_COMPONENT = 50 };

/* The path of ridges falls by half powers of ten from 10^0.5, which shrinks a component of unit
 * variance to a quarter. It ends once no component is shrunk by 1%, or after some steps in a row
 * that only add degrees of freedom. */
enum { RIDGE_STEPS = 22, RIDGE_PATIENCE = 4, NEGLIGIBLE_RIDGE_DIVISOR = 100 };

/* A spline's degrees of freedom go as the fourth root of its penalty, so this factor removes a
 * third of them. A smaller change is within the noise of tuning, and not worth another descent. */
static const double uneven_noise_factor = 5;

/* The ridge regression of the response on the components, which are uncorrelated. */
static void linear_direction(const Sample *s, double ridge, double *direction) {
    sample_moment(s, s->response.y, mean_of(s->response.y, s->response.rows), direction);
    for (int64_t k = 0; k < s->rank; k++)
        direction[k] /= 1 + ridge / s->variances[k];
    if (normalise(direction, s->rank) == 0) direction[0] = 1;
}

/* GCV is unreliable for a fit that nearly interpolates. So the direction's degrees of freedom count
 * once while they are few, and up to twice as they near the number of rows. */
static double score_of(const Sample *s, const Candidate *candidate, double freedom) {
    return gcv_score(candidate->smooth.deviance, candidate->smooth.freedom,
                     freedom * (1 + freedom / (double)s->response.rows), s->response.rows);
}

/* Replaces the estimate by any fit on the path of ridges that beats `best_score`. Each fit starts
 * from `start`, or if that is NULL from the linear fit with the same ridge. */
static planted_status try_ridges(const double *start, double best_score, Estimate *estimate) {
    const Sample *s = &estimate->sample;
    Candidate path = {.direction = NEW(s->job->scratch, double, s->rank)};
    TRY(job_memory(s->job));
    for (int step = 0, worse = 0; step < RIDGE_STEPS && worse < RIDGE_PATIENCE; step++) {
        path.ridge = pow(10, (1 - step) / 2.0);
        if (path.ridge < s->variances[s->rank - 1] / NEGLIGIBLE_RIDGE_DIVISOR) break;
        if (start)
            COPY(path.direction, start, s->rank);
        else
            linear_direction(s, path.ridge, path.direction);
        path.smooth = smooth_begin_tuned(&s->response);
        newton_descend(estimate->newton, &path, ridge_descent);
        const double freedom = newton_freedom(estimate->newton, &path),
                     score = score_of(s, &path, freedom);
        worse = freedom > estimate->freedom + 1 && score > best_score ? worse + 1 : 0;
        const bool is_worthwhile =
            score < best_score && freedom < (double)(s->rank - 1) - ridge_saving;
        if (!is_worthwhile && isfinite(estimate->candidate.smooth.objective)) continue;
        best_score = score;
        COPY(estimate->candidate.direction, path.direction, s->rank);
        estimate->candidate.smooth = path.smooth;
        estimate->candidate.ridge = path.ridge;
        estimate->freedom = freedom;
        TRY(job_progress(s->job, "shrinking", (double)step / RIDGE_STEPS));
    }
    return PLANTED_OK;
}

static void fit_without_ridge(Estimate *estimate) {
    const Response *response = &estimate->sample.response;
    Candidate *candidate = &estimate->candidate;
    candidate->smooth = smooth_begin_tuned(response);
    newton_descend(estimate->newton, candidate, final_descent);
    const double penalty =
        penalty_for_uneven_noise(response, estimate->newton->index, &candidate->smooth);
    if (penalty > uneven_noise_factor * candidate->smooth.penalty) {
        candidate->smooth.penalty = penalty;
        newton_descend(estimate->newton, candidate,
                       (NewtonControl){final_descent.max_steps, final_descent.tolerance, false});
    }
}

static planted_status find_start(const Dataset *dataset, Estimate *estimate) {
    Sample *s = &estimate->sample;
    Candidate *candidate = &estimate->candidate;
    if (estimate->strategy == STRATEGY_STEPWISE) {
        Subset chosen;
        TRY(select_columns(dataset, s->subset, &chosen, estimate->coefficients));
        TRY(sample_whiten(dataset, chosen, s));
    }
    *candidate = (Candidate){.direction = NEW(dataset->job->scratch, double, s->rank),
                             .smooth.objective = INFINITY};
    TRY(job_memory(dataset->job));
    if (estimate->strategy == STRATEGY_SEARCH)
        return search_direction(s, estimate->random_rounds, candidate,
                                &estimate->random_starts_helped);
    if (estimate->strategy == STRATEGY_STEPWISE)
        sample_direction(s, estimate->coefficients, candidate->direction);
    else
        linear_direction(s, 0, candidate->direction);
    return PLANTED_OK;
}

planted_status estimate_begin(Estimate *estimate) {
    const Job *job = estimate->sample.job;
    estimate->newton = NEW(job->scratch, Newton, 1);
    estimate->freedom = (double)(estimate->sample.rank - 1);
    TRY(job_memory(job));
    return newton_create(&estimate->sample, estimate->newton);
}

planted_status estimate_direction(const Dataset *dataset, const Sample *sample,
                                  Estimate *estimate) {
    const Sample *s = &estimate->sample;
    Candidate *candidate = &estimate->candidate;
    estimate->sample = *sample;
    TRY(find_start(dataset, estimate));
    const double *start = CLONE(dataset->job->scratch, double, candidate->direction, s->rank);
    TRY(estimate_begin(estimate));
    double score = INFINITY;
    candidate->smooth.objective = INFINITY;
    if (s->rank == 1 || UNPENALISED_ROWS_PER_COMPONENT * s->rank <= s->response.rows) {
        fit_without_ridge(estimate);
        score = ridge_margin * score_of(s, candidate, estimate->freedom);
    }
    if (s->rank > 1 && s->response.rows < RIDGE_ROWS_PER_COMPONENT * s->rank &&
        estimate->strategy != STRATEGY_STEPWISE)
        TRY(try_ridges(estimate->strategy == STRATEGY_SEARCH ? start : NULL, score, estimate));
    sample_coefficients(s, candidate->direction, estimate->coefficients, dataset->width);
    return isfinite(candidate->smooth.objective)
               ? PLANTED_OK
               : BAD_DATA(dataset->job->error, "no curve can be fitted to these rows");
}
