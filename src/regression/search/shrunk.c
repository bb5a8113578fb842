#include "regression/search/shrunk.h"

#include "regression/search/message_passing.h"
#include "regression/solver/reml.h"

/* A budget. Evidence that differs by less than the tolerance is a tie. */
static const RemlControl control = {12, 0.5, .tunes_ridge = true};

/* With more rows for each component, or fewer components, the moments of the usual search do as
 * well. With no more rows than columns, nothing but a prior finds an even link. */
enum { FEW_ROWS_PER_COMPONENT = 6, DENSE_RANK_MIN = 20 };

/* A ridge regression that keeps this share of the components' freedom knows half of the direction.
 * It is then a good start, and the link is not even. */
static const double known_share = 0.5;

planted_status contest_begin(const Baseline *baseline, const Whitened *x, Contest *c) {
    *c = (Contest){baseline->sample, baseline->working,
                   baseline->candidate.direction + baseline->sample.x.rank,
                   NEW(baseline->sample.job->scratch, double, x->rank), INFINITY};
    TRY(job_memory(c->sample.job));
    c->sample.x = c->working.x = *x;
    c->direction[0] = 1;
    return PLANTED_OK;
}

/* With the dispersion at its best value. That of unweighted counts is at least 1, and that of a 0/1
 * target is 1. */
static double misfit_of(const Response *response, double objective) {
    const FamilyTraits traits = family_traits(response->family);
    const double n = (double)response->rows;
    if (traits.is_discrete && !response->weights && (traits.is_binary || objective < n))
        return objective;
    return n + n * log(objective / n);
}

/* Laplace's approximation, with the curve charged as by Schwarz. */
static double criterion_of(Newton *newton, const Candidate *candidate) {
    const Response *response = &newton->sample->response;
    return misfit_of(response, candidate->smooth.objective) + newton_complexity(newton, candidate) +
           candidate->smooth.freedom * log((double)response->rows);
}

planted_status weigh_start(Contest *c, const double *start) {
    const Sample *s = &c->sample;
    const ArenaBlock *mark = s->job->scratch->newest;
    const int64_t r = s->x.rank;
    double *parameters = NEW(s->job->scratch, double, parameter_count(s));
    TunedFit fit = {{parameters, smooth_begin_tuned(&s->response), 0},
                    .freedom = fmin((double)r - 1, (double)s->response.rows / 3),
                    .freedom_is_bound = true};
    Newton newton;
    TRY(newton_create(s, &newton));
    COPY(parameters + r, c->effects, s->linear.rank);
    if (normalise(COPY(parameters, start, r), r) > 0) {
        TRY(reml_fit(&newton, control, &fit));
        const double criterion = isfinite(fit.candidate.smooth.objective)
                                     ? criterion_of(&newton, &fit.candidate)
                                     : INFINITY;
        if (criterion < c->criterion) {
            COPY(c->direction, parameters, r);
            c->criterion = criterion;
        }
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
static planted_status weigh_messages(Contest *c, const Link *link) {
    const Sample *s = &c->working;
    Candidate ends[2];
    Newton newton;
    TRY(newton_create(s, &newton));
    for (int i = 0; i < COUNT_OF(ends); i++) {
        ends[i] = (Candidate){NEW(s->job->scratch, double, s->x.rank), smooth_begin_rough(), 0};
        TRY(job_memory(s->job));
        TRY(pass_messages(s, link, i ? -1 : 1, ends[i].direction));
        newton_fit_curve(&newton, ends + i, false);
    }
    return weigh_start(c, ends[ends[1].smooth.objective < ends[0].smooth.objective].direction);
}

planted_status weigh_dense_starts(Contest *c, const Link *link) {
    TunedFit line;
    TRY(fit_ridge(&c->working, &line));
    TRY(weigh_start(c, line.candidate.direction));
    return weigh_messages(c, link);
}

planted_status find_start(const Baseline *baseline, const Link *link, int random_rounds,
                          Start *start) {
    const Sample *s = &baseline->working;
    const int64_t n = s->response.rows, r = s->x.rank;
    TunedFit line;
    Contest c;
    if (s->x.guess) {
        *start = (Start){.candidate.direction = CLONE(s->job->scratch, double, s->x.guess, r)};
        return job_memory(s->job);
    }
    TRY(search_direction(s, random_rounds, start));
    if (r < DENSE_RANK_MIN || n <= r + 1 || n >= FEW_ROWS_PER_COMPONENT * r) return PLANTED_OK;
    TRY(fit_ridge(s, &line));
    if (line.freedom > known_share * (double)r) return PLANTED_OK;
    TRY(contest_begin(baseline, &s->x, &c));
    TRY(weigh_start(&c, start->candidate.direction));
    const double of_search = c.criterion;
    TRY(weigh_messages(&c, link));
    if (c.criterion < of_search) *start = (Start){.candidate.direction = c.direction};
    return PLANTED_OK;
}
