#include "regression/search/estimate.h"

#include "regression/search/search.h"

/* With more rows than this to a component, a ridge cannot help. */
enum { RIDGE_ROWS_PER_COMPONENT = 50 };

/* A ridge costs the standard errors, so it must lower the score by this factor, and save this many
 * degrees of freedom, to be worth it. */
static const double ridge_margin = 0.98, ridge_saving = 2;

static const NewtonControl final_descent = {20, 1e-5, true};

/* The ridge regression of the response on the components, which are uncorrelated. */
static void linear_direction(const Sample *s, double ridge, double *direction) {
    sample_moment(s, s->response.y, mean_of(s->response.y, s->response.rows), direction);
    for (int64_t k = 0; k < s->rank; k++)
        direction[k] /= 1 + ridge / s->variances[k];
    if (normalise(direction, s->rank) == 0) direction[0] = 1;
}

static void restart_curve(const Sample *s, Candidate *candidate) {
    candidate->smooth = smooth_begin(&s->response, segments_for(s->response.rows), 1e-2);
}

static double score_of(const Sample *s, const Candidate *candidate, double freedom) {
    /* Near interpolation the plain count is too kind, so the direction's share grows with it. */
    return gcv_score(candidate->smooth.deviance, candidate->smooth.freedom,
                     freedom * (1 + freedom / (double)s->response.rows), s->response.rows);
}

/* Walks from a heavy ridge to none, and keeps the best score met, which may be the estimate's own.
 */
static planted_status try_ridges(Newton *newton, const double *start, double best_score,
                                 Estimate *estimate) {
    const Sample *s = newton->sample;
    Candidate path = {.direction = NEW(s->job->scratch, double, s->rank)};
    TRY(job_memory(s->job));
    for (int step = 0, worse = 0; step < 22 && worse < 4; step++) {
        path.ridge = pow(10, 0.5 - 0.5 * step);
        if (path.ridge < s->variances[s->rank - 1] / 100) break;
        if (start)
            COPY(path.direction, start, s->rank);
        else
            linear_direction(s, path.ridge, path.direction);
        restart_curve(s, &path);
        newton_descend(newton, &path, (NewtonControl){10, 1e-3, true});
        const double freedom = newton_freedom(newton, &path), score = score_of(s, &path, freedom);
        worse = freedom > estimate->freedom + 1 && score > best_score ? worse + 1 : 0;
        const bool is_worthwhile =
            score < best_score && freedom < (double)(s->rank - 1) - ridge_saving;
        if (!is_worthwhile && isfinite(estimate->candidate.smooth.objective)) continue;
        best_score = score;
        COPY(estimate->candidate.direction, path.direction, s->rank);
        estimate->candidate.smooth = path.smooth;
        estimate->candidate.ridge = path.ridge;
        estimate->freedom = freedom;
        TRY(job_progress(s->job, "shrinking", step / 22.0));
    }
    return PLANTED_OK;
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
        return search_direction(s, &estimate->swarms, candidate);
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
    Newton *newton = estimate->newton;
    double score = INFINITY;
    candidate->smooth.objective = INFINITY;
    if (s->rank == 1 || s->rank <= s->response.rows / 2) {
        restart_curve(s, candidate);
        newton_descend(newton, candidate, final_descent);
        const double penalty =
            penalty_for_uneven_noise(&s->response, newton->index, &candidate->smooth);
        if (penalty > 5 * candidate->smooth.penalty) {
            candidate->smooth.penalty = penalty;
            newton_descend(
                newton, candidate,
                (NewtonControl){final_descent.max_steps, final_descent.tolerance, false});
        }
        score = ridge_margin * score_of(s, candidate, estimate->freedom);
    }
    if (s->rank > 1 && s->response.rows < RIDGE_ROWS_PER_COMPONENT * s->rank &&
        estimate->strategy != STRATEGY_STEPWISE)
        TRY(try_ridges(newton, estimate->strategy == STRATEGY_SEARCH ? start : NULL, score,
                       estimate));
    sample_coefficients(s, candidate->direction, estimate->coefficients, dataset->width);
    return isfinite(candidate->smooth.objective)
               ? PLANTED_OK
               : BAD_DATA(dataset->job->error, "no curve can be fitted to these rows");
}
