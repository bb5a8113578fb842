#include "regression/search/shrunk.h"

#include "regression/search/message_passing.h"
#include "regression/solver/reml.h"

/* A budget. Evidence that differs by less than the tolerance is a tie. */
static const RemlControl control = {12, 0.5, true};

/* With more rows for each component, or fewer components, the moments of the usual search do as
 * well. With no more rows than columns, nothing but a prior finds an even link. */
enum { FEW_ROWS_PER_COMPONENT = 6, DENSE_RANK_MIN = 20 };

/* A ridge regression that keeps this share of the components' freedom knows half of the direction.
 * It is then a good start, and the link is not even. */
static const double known_share = 0.5;

planted_status weighed_begin(const Sample *s, Weighed *best) {
    *best = (Weighed){NEW(s->job->scratch, double, s->x.rank), .criterion = INFINITY};
    TRY(job_memory(s->job));
    best->direction[0] = 1;
    return PLANTED_OK;
}

/* Laplace's approximation, with the noise at its best value. The curve is charged as by Schwarz. */
static double criterion_of(Newton *newton, const Candidate *candidate) {
    const double n = (double)newton->sample->response.rows;
    return (n - LINE_FREEDOM) * log(candidate->smooth.objective) +
           newton_complexity(newton, candidate) + candidate->smooth.freedom * log(n);
}

planted_status weigh_start(const Sample *s, const double *start, Weighed *best) {
    const ArenaBlock *mark = s->job->scratch->newest;
    const int64_t r = s->x.rank;
    TunedFit fit = {{CLONE(s->job->scratch, double, start, r), smooth_begin_tuned(&s->response), 0},
                    .freedom = fmin((double)r - 1, (double)s->response.rows / 3)};
    Newton newton;
    TRY(newton_create(s, &newton));
    if (normalise(fit.candidate.direction, r) > 0) {
        TRY(reml_fit(&newton, control, &fit));
        const double criterion = criterion_of(&newton, &fit.candidate);
        if (criterion < best->criterion)
            *best = (Weighed){COPY(best->direction, fit.candidate.direction, r),
                              fit.candidate.smooth.penalty, criterion};
    }
    arena_rewind(s->job->scratch, mark);
    return PLANTED_OK;
}

static planted_status fit_ridge(const Sample *s, TunedFit *line) {
    double *scores = NEW(s->job->scratch, double, s->response.rows);
    *line = (TunedFit){.candidate.direction = NEW(s->job->scratch, double, s->x.rank)};
    TRY(job_memory(s->job));
    for (int64_t i = 0; i < s->response.rows; i++)
        scores[i] = weight_of(&s->response, i) * s->response.y[i];
    reml_begin_linear(s, scores, true, line);
    return PLANTED_OK;
}

/* Of the link's two signs, only the one whose direction fits better is weighed. */
static planted_status weigh_messages(const Sample *s, const Link *link, Weighed *best) {
    Candidate ends[2];
    Newton newton;
    TRY(newton_create(s, &newton));
    for (int i = 0; i < COUNT_OF(ends); i++) {
        ends[i] = (Candidate){NEW(s->job->scratch, double, s->x.rank), smooth_begin_rough(), 0};
        TRY(job_memory(s->job));
        TRY(pass_messages(s, link, i ? -1 : 1, ends[i].direction));
        newton_fit_curve(&newton, ends + i, false);
    }
    return weigh_start(s, ends[ends[1].smooth.objective < ends[0].smooth.objective].direction,
                       best);
}

planted_status weigh_dense_starts(const Sample *s, const Link *link, Weighed *best) {
    TunedFit line;
    TRY(fit_ridge(s, &line));
    TRY(weigh_start(s, line.candidate.direction, best));
    return weigh_messages(s, link, best);
}

planted_status find_start(const Sample *s, const Link *link, int random_rounds, Start *start) {
    const int64_t n = s->response.rows, r = s->x.rank;
    TunedFit line;
    Weighed best;
    if (s->x.guess) {
        *start = (Start){.candidate.direction = CLONE(s->job->scratch, double, s->x.guess, r)};
        return job_memory(s->job);
    }
    TRY(search_direction(s, random_rounds, start));
    if (r < DENSE_RANK_MIN || n <= r + 1 || n >= FEW_ROWS_PER_COMPONENT * r) return PLANTED_OK;
    TRY(fit_ridge(s, &line));
    if (line.freedom > known_share * (double)r) return PLANTED_OK;
    TRY(weighed_begin(s, &best));
    TRY(weigh_messages(s, link, &best));
    const double of_messages = best.criterion;
    TRY(weigh_start(s, start->candidate.direction, &best));
    if (isfinite(of_messages) && best.criterion == of_messages)
        *start = (Start){.candidate = {best.direction, .smooth.penalty = best.penalty}};
    return PLANTED_OK;
}
