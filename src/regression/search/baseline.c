#include "regression/search/baseline.h"

/* A budget. The objective is convex, so a few steps suffice. */
static const NewtonControl descent = {25, 1e-8, false};

/* A row that the linear terms all but decide has next to no information, and a huge working
 * response if they miss. It counts as having this share of the mean, for the search alone. */
static const double information_share_min = 1e-3;

planted_status fit_baseline(const Sample *s, Baseline *b) {
    Arena *arena = s->job->scratch;
    const int64_t n = s->response.rows;
    double *scores = NEW(arena, double, n), *y = NEW(arena, double, n),
           *weights = NEW(arena, double, n);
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
    newton_descend(&newton, &fitted, descent);
    b->candidate.smooth = fitted.smooth;
    for (int64_t i = 0; i < n; i++) {
        const RowFit fit = newton_row(&newton, &fitted.smooth.curve, i);
        scores[i] = fit.score;
        weights[i] = fit.information;
    }
    b->information = mean_of(weights, n);
    for (int64_t i = 0; i < n; i++) {
        weights[i] =
            fmax(weights[i] / b->information, information_share_min * weight_of(&s->response, i));
        y[i] = scores[i] / weights[i] / sqrt(b->information);
    }
    const bool is_even = !s->response.weights &&
                         (!is_adjusted(s) || family_traits(s->response.family).is_least_squares);
    b->working.linear = (Whitened){0};
    b->working.response = (Response){y, n, FAMILY_GAUSSIAN, .weights = is_even ? NULL : weights};
    return PLANTED_OK;
}
