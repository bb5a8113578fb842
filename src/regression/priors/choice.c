#include "regression/priors/choice.h"

#include "linalg/dense.h"
#include "regression/priors/rotation.h"
#include "regression/search/shrunk.h"

/* Budgets: the clusters that are fitted, which are those whose means fit best as they are, and the
 * rounds of random starts. */
enum { SHORTLIST = 8, RANDOM_ROUNDS_UNDER_PRIOR = 1 };

/* Laplace's evidence is approximate, and overconfident. Its logarithm is divided by this. */
static const double temperature = 2;

/* A Gaussian with less of the weight is left out, to save time. */
static const double weight_min = 1e-3;

typedef struct {
    Baseline baseline;
    Rotator rotator; /* of the working sample */
    const Link *link;
    double *criteria; /* of each Gaussian, its weight included */
    Contest best;     /* among the plain components */
    double *start;    /* room for a direction */
} Choice;

static planted_status weigh_search(Contest *own) {
    Start start;
    TRY(search_direction(&own->working, RANDOM_ROUNDS_UNDER_PRIOR, &start));
    return weigh_start(own, start.candidate.direction);
}

/* Without a start among the plain components, it searches. A start that suits one spectrum can miss
 * what another shows, so each Gaussian that has no mean makes dense starts of its own. */
static planted_status weigh_gaussian(Choice *c, int64_t g, const double *start) {
    const Sample *plain = c->rotator.plain;
    const Gaussian *gaussian = c->rotator.prior->gaussians + g;
    const ArenaBlock *mark = plain->job->scratch->newest;
    Rotation rotation;
    Contest own;
    TRY(rotate_roughly(&c->rotator, gaussian, &rotation));
    TRY(contest_begin(&c->baseline, &rotation.x, &own));
    if (start)
        matrix_vector(rotation.turn, rotation.x.rank, plain->x.rank, AS_IS, start, own.direction);
    TRY(start ? weigh_start(&own, own.direction) : weigh_search(&own));
    if (!gaussian->has_mean) TRY(weigh_dense_starts(&own, c->link));
    c->criteria[g] = own.criterion - 2 * log(gaussian->weight);
    if (c->criteria[g] < c->best.criterion) {
        c->best.criterion = c->criteria[g];
        matrix_vector(rotation.turn, rotation.x.rank, plain->x.rank, TRANSPOSED, own.direction,
                      c->best.direction);
    }
    arena_rewind(plain->job->scratch, mark);
    return PLANTED_OK;
}

static double *mean_direction(const Choice *c, int64_t g) {
    const int64_t r = c->rotator.plain->x.rank;
    matrix_vector(c->rotator.loadings, r, c->rotator.prior->width, AS_IS,
                  c->rotator.prior->gaussians[g].root, c->start);
    if (normalise(c->start, r) == 0) c->start[0] = 1;
    return c->start;
}

static planted_status weigh_clusters(Choice *c) {
    const DirectionPrior *prior = c->rotator.prior;
    double *merits = NEW(c->rotator.plain->job->scratch, double, prior->count);
    Newton newton;
    TRY(newton_create(c->rotator.plain, &newton));
    for (int64_t g = 0; g < prior->count; g++) {
        merits[g] = -INFINITY;
        if (!prior->gaussians[g].has_mean) continue;
        Candidate mean = {mean_direction(c, g), smooth_begin_rough(), 0};
        newton_fit_curve(&newton, &mean, false);
        merits[g] = -mean.smooth.objective;
    }
    for (int listed = 0; listed < SHORTLIST; listed++) {
        const int64_t g = largest_at(merits, prior->count);
        if (!isfinite(merits[g])) break;
        merits[g] = -INFINITY;
        TRY(weigh_gaussian(c, g, mean_direction(c, g)));
    }
    return PLANTED_OK;
}

/* Replaces the criteria by the Gaussians' weights. */
static void to_weights(const Choice *c) {
    const DirectionPrior *prior = c->rotator.prior;
    for (int64_t g = 0; g < prior->count; g++) {
        const double weight = isfinite(c->best.criterion)
                                  ? exp((c->best.criterion - c->criteria[g]) / 2 / temperature)
                                  : g == prior->broad;
        c->criteria[g] = weight < weight_min ? 0 : weight;
    }
}

static planted_status compare_with_ridge(const Choice *c, const Rotation *rotation,
                                         double *log_odds) {
    Contest with, without;
    TRY(contest_begin(&c->baseline, &rotation->x, &with));
    TRY(contest_begin(&c->baseline, &c->baseline.sample.x, &without));
    TRY(weigh_start(&with, rotation->x.guess));
    TRY(weigh_start(&without, c->best.direction));
    TRY(weigh_dense_starts(&without, c->link));
    *log_odds = (without.criterion - with.criterion) / 2;
    return PLANTED_OK;
}

planted_status adopt_prior(const DirectionPrior *prior, const Link *link, Sample *s,
                           double *log_odds) {
    Arena *arena = s->job->scratch;
    Choice c = {
        .link = link, NEW(arena, double, prior->count), .start = NEW(arena, double, s->x.rank)};
    Rotation rotation;
    TRY(fit_baseline(s, &c.baseline));
    TRY(rotator_begin(&c.baseline.working, prior, &c.rotator));
    TRY(contest_begin(&c.baseline, &s->x, &c.best));
    for (int64_t g = 0; g < prior->count; g++)
        c.criteria[g] = INFINITY;
    TRY(weigh_gaussian(&c, prior->broad, NULL));
    for (int64_t g = 0; g < prior->count; g++)
        if (g != prior->broad && !prior->gaussians[g].has_mean)
            TRY(weigh_gaussian(&c, g, c.best.direction));
    TRY(weigh_clusters(&c));
    to_weights(&c);
    TRY(rotate_fully(&c.rotator, c.criteria, &rotation));
    matrix_vector(rotation.turn, rotation.x.rank, s->x.rank, AS_IS, c.best.direction, c.start);
    if (normalise(c.start, rotation.x.rank) == 0) c.start[0] = 1;
    rotation.x.guess = c.start;
    if (log_odds) TRY(compare_with_ridge(&c, &rotation, log_odds));
    s->x = rotation.x;
    return PLANTED_OK;
}
