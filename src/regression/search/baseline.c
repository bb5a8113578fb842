#include "regression/search/baseline.h"

/* A budget. The objective is convex, so a few steps suffice. */
static const NewtonControl descent = {25, 1e-8, false};

/* A row that the linear terms all but decide has next to no information, and a huge working
 * response if they miss. It counts as having this share of the mean, for the search alone. */
static const double information_share_min = 1e-3;

planted_status make_working(const RowFit *fits, bool is_flat, Sample *s, double *information) {
    const int64_t n = s->response.rows;
    double *y = NEW(s->job->scratch, double, n), *weights = NEW(s->job->scratch, double, n);
    TRY(job_memory(s->job));
    for (int64_t i = 0; i < n; i++)
        weights[i] = fits[i].information;
    *information = mean_of(weights, n);
    for (int64_t i = 0; i < n; i++) {
        weights[i] =
            fmax(weights[i] / *information, information_share_min * weight_of(&s->response, i));
        y[i] = fits[i].score / weights[i] / sqrt(*information);
    }
    const bool is_even =
        !s->response.weights && (is_flat || family_traits(s->response.family).is_least_squares);
    s->linear = (Whitened){0};
    s->response = (Response){y, n, FAMILY_GAUSSIAN, .weights = is_even ? NULL : weights};
    return PLANTED_OK;
}

planted_status fit_baseline(const Sample *s, Baseline *b) {
    Arena *arena = s->job->scratch;
    const int64_t n = s->response.rows;
    double *scores = NEW(arena, double, n);
    RowFit *fits = NEW(arena, RowFit, n);
    *b = (Baseline){*s,
                    {NEW(arena, double, parameter_count(s)), smooth_begin_line(&s->response), 0},
                    scores,
                    .working = *s};
    Sample without_index = *s;
    Newton newton;
    without_index.x.rank = 0;
    TRY(newton_create(&without_index, &newton));
    Candidate fitted = b->candidate;
    fitted.direction += s->x.rank;
    TRY(newton_descend(&newton, &fitted, descent));
    b->candidate.smooth = fitted.smooth;
    for (int64_t i = 0; i < n; i++) {
        fits[i] = newton_row(&newton, &fitted.smooth.curve, i);
        scores[i] = fits[i].score;
    }
    return make_working(fits, !is_adjusted(s), &b->working, &b->information);
}
