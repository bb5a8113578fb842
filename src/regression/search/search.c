#include "regression/search/search.h"

#include "regression/search/starts.h"

enum {
    FINALISTS = 3,
    HEAT_SEGMENTS = 12,
    SEARCH_ROWS = 5000,
    ROWS_PER_COMPONENT = 50,
    ROW_GROWTH = 8
};

typedef struct {
    Newton newton;
    Candidate *best;
    double best_score, total; /* the response's sum of squares about its mean */
} Race;

static bool is_repeat(const Candidate *const *finalists, int count, const Candidate *candidate,
                      int64_t rank) {
    for (int i = 0; i < count; i++)
        if (fabs(dot(finalists[i]->direction, candidate->direction, rank)) > 0.99) return true;
    return false;
}

/* Where ample rows leave a fit this little to explain, no other basin can hold a better one. */
static bool is_unbeatable(const Race *race, const Candidate *candidate) {
    const Sample *s = race->newton.sample;
    return s->response.rows >= 20 * (s->rank + HEAT_SEGMENTS) &&
           candidate->smooth.objective < 0.03 * race->total;
}

static const NewtonControl heat = {3, 1e-3, false};

static Candidate new_runner(double *start) {
    return (Candidate){
        start, {.curve.segments = HEAT_SEGMENTS, .penalty = 1e-5, .objective = INFINITY}, 0};
}

/* Three steps from each start; then up to three distinct leaders run on to the end. */
static planted_status run_race(Race *race, double *starts, int count) {
    const Sample *s = race->newton.sample;
    const int64_t r = s->rank;
    Candidate runners[STARTS_MAX];
    const Candidate *finalists[FINALISTS], *earlier[STARTS_MAX];
    double merits[STARTS_MAX];
    for (int i = 0; i < count; i++) {
        runners[i] = new_runner(starts + i * r);
        const bool is_live = normalise(runners[i].direction, r) > 0;
        if (is_live && !is_repeat(earlier, i, &runners[i], r))
            newton_descend(&race->newton, &runners[i], heat);
        earlier[i] = &runners[i];
        merits[i] = -runners[i].smooth.objective;
        TRY(job_progress(s->job, "searching", (i + 1.0) / count));
        if (is_unbeatable(race, &runners[i])) count = i + 1;
    }
    const double cut = 2 * merits[largest_at(merits, count)];
    for (int chosen = 0; chosen < FINALISTS && merits[largest_at(merits, count)] > cut;) {
        Candidate *runner = &runners[largest_at(merits, count)];
        merits[runner - runners] = -INFINITY;
        if (is_repeat(finalists, chosen, runner, r)) continue;
        finalists[chosen++] = runner;
        runner->smooth = (Smooth){.curve.segments = segments_for(s->response.rows)};
        newton_descend(&race->newton, runner, (NewtonControl){30, 1e-4, true});
        double score = gcv_score(runner->smooth.deviance, runner->smooth.freedom, (double)(r - 1),
                                 s->response.rows);
        if (score >= race->best_score && isfinite(race->best_score)) continue;
        race->best_score = score;
        race->best->smooth = runner->smooth;
        COPY(race->best->direction, runner->direction, r);
    }
    return PLANTED_OK;
}

/* Whether noise, or a mere fragment of the signal, could explain as much. */
static bool is_weak(const Race *race) {
    const Sample *s = race->newton.sample;
    return 1 - race->best->smooth.deviance / race->total <
           fmin(0.6, search_freedom(s->rank) / (double)s->response.rows);
}

static planted_status search_rows(const Sample *s, int most_swarms, int *winning_swarm,
                                  Candidate *best, bool *weak) {
    const int64_t n = s->response.rows;
    Race race = {.best = best,
                 .best_score = INFINITY,
                 .total = dot(s->response.y, s->response.y, n) -
                          (double)n * square(mean_of(s->response.y, n))};
    double *starts = NEW(s->job->scratch, double, STARTS_MAX * s->rank);
    TRY(newton_create(s, &race.newton));
    Candidate linear = new_runner(starts);
    sample_moment(s, s->response.y, mean_of(s->response.y, n), starts);
    const bool has_trend = square(normalise(starts, s->rank)) > 0.3 * (double)n * race.total;
    if (has_trend) newton_descend(&race.newton, &linear, heat);
    if (!is_unbeatable(&race, &linear)) TRY(moment_starts(s, starts));
    TRY(run_race(&race, starts, is_unbeatable(&race, &linear) ? 1 : STARTS_MAX));
    for (int round = 1; round <= most_swarms && s->rank > 1 && is_weak(&race); round++) {
        const double before = race.best_score;
        TRY(random_starts(s, round, starts));
        TRY(run_race(&race, starts, RANDOM_STARTS));
        if (race.best_score < 0.99 * before) *winning_swarm = round;
    }
    *weak = is_weak(&race);
    return PLANTED_OK;
}

planted_status search_direction(const Sample *sample, int *swarms, Candidate *best) {
    const int64_t n = sample->response.rows;
    /* With more components than this, any direction could be made to fit. */
    const int64_t rank = smaller(sample->rank, larger(1, n / 3));
    int most_swarms = *swarms;
    *swarms = 0;
    ZERO(best->direction, sample->rank);
    best->direction[0] = 1;
    for (int64_t rows = larger(SEARCH_ROWS, ROWS_PER_COMPONENT * rank);;
         rows *= ROW_GROWTH, most_swarms /= ROW_GROWTH) {
        const ArenaBlock *mark = sample->job->scratch->newest;
        Sample thin;
        bool weak = false;
        TRY(sample_thin(sample, smaller(rows, n), rank, &thin));
        thin.response.family = FAMILY_GAUSSIAN;
        TRY(search_rows(&thin, most_swarms, swarms, best, &weak));
        arena_rewind(sample->job->scratch, mark);
        if (!weak || rows >= n) return PLANTED_OK;
    }
}
