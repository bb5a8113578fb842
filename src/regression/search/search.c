/* A multistart search: a few steps from each start, and then the best few are run to convergence.
 * Its constants are budgets, which trade time against the chance of missing the best direction.
 * bench/tables.py measures both. */
#include "regression/search/search.h"

#include "regression/search/starts.h"

/* A trial's spline has segments enough for a few waves, and almost no penalty. */
enum { TRIAL_SEGMENTS = 12 };
static const double trial_penalty = 2e-6;
static const NewtonControl trial_descent = {3, 1e-3, false}, finalist_descent = {30, 1e-4, true};

/* A finalist's objective is within this factor of the best trial's. */
enum { FINALISTS_MAX = 3, FINALIST_RATIO = 2 };

/* Directions within 8 degrees are taken to lead to the same optimum. */
static const double duplicate_cosine = 0.99;

/* The search stops at a fit that leaves under 3% of the variance, since a wrong direction seldom
 * comes close. With 20 rows for each parameter, overfitting accounts for only 5% of what is left.
 */
static const double conclusive_share = 0.03;
enum { CONCLUSIVE_ROWS_PER_PARAMETER = 20 };

/* Least squares is tried first, alone, if its R^2 is above this. Below it, it is seldom conclusive.
 */
static const double promising_linear_r2 = 0.3;

/* In a small table `search_freedom` passes the number of rows, and every fit would count as weak.
 * One with this R^2 never does. */
static const double weak_r2_max = 0.6;

/* Starts that reach the same optimum differ in score by the descent's tolerance. A round has found
 * a new one only if it lowers the score by this much a row, as 1% less deviance does. */
static const double improvement = 0.01;

/* The search begins on a subsample, which grows while the fit is weak. The rounds of random starts
 * fall by the same factor, so that their cost does not grow. */
enum { FIRST_ROWS = 5000, FIRST_ROWS_PER_COMPONENT = 50, ROW_GROWTH = 8 };

/* With fewer rows than this for each component, almost any response could be fitted. So the search
 * then uses only the leading components. */
enum { ROWS_PER_COMPONENT_MIN = 3 };

typedef struct {
    Newton newton;
    Sample scores; /* the centred response times the weights, from which the starts are made */
    Candidate *best;
    double best_score;
    double total; /* the response's sum of squares about its mean */
} Multistart;

static bool is_duplicate(const Candidate *const *others, int count, const Candidate *candidate,
                         int64_t rank) {
    for (int i = 0; i < count; i++)
        if (fabs(dot(others[i]->direction, candidate->direction, rank)) > duplicate_cosine)
            return true;
    return false;
}

static bool is_conclusive(const Multistart *m, const Candidate *candidate) {
    const Sample *s = m->newton.sample;
    return s->response.rows >= CONCLUSIVE_ROWS_PER_PARAMETER * (s->x.rank + TRIAL_SEGMENTS) &&
           candidate->smooth.objective < conclusive_share * m->total;
}

static double explained_share(const Multistart *m) {
    return 1 - m->best->smooth.deviance / m->total;
}

/* Whether a search of pure noise could explain as much as the best fit does. */
static bool is_weak(const Multistart *m) {
    const Sample *s = m->newton.sample;
    return explained_share(m) <
           fmin(weak_r2_max, search_freedom(s->x.rank) / (double)s->response.rows);
}

static Candidate new_trial(double *start) {
    return (Candidate){
        start,
        {.curve.segments = TRIAL_SEGMENTS, .penalty = trial_penalty, .objective = INFINITY},
        0};
}

/* Takes a few steps from each start. A conclusive trial ends that early, and lowers `count`. */
static planted_status run_trials(Multistart *m, double *starts, Candidate *trials, int *count) {
    const Sample *s = m->newton.sample;
    const Candidate *earlier[STARTS_MAX];
    for (int i = 0; i < *count; i++) {
        trials[i] = new_trial(starts + i * s->x.rank);
        const bool is_nonzero = normalise(trials[i].direction, s->x.rank) > 0;
        if (is_nonzero && !is_duplicate(earlier, i, &trials[i], s->x.rank))
            TRY(newton_descend(&m->newton, &trials[i], trial_descent));
        earlier[i] = &trials[i];
        TRY(job_progress(s->job, "searching", (i + 1.0) / *count));
        if (is_conclusive(m, &trials[i])) *count = i + 1;
    }
    return PLANTED_OK;
}

/* Runs a trial to convergence with a tuned spline, and keeps it if it is the best so far. Its
 * direction is still rough, so a curve is not yet charged for it, or a weak one would flatten. */
static planted_status finish_trial(Multistart *m, Candidate *trial) {
    const Sample *s = m->newton.sample;
    trial->smooth = (Smooth){.curve.segments = segments_for(s->response.rows)};
    TRY(newton_descend(&m->newton, trial, finalist_descent));
    const double score = trial->smooth.criterion;
    if (score >= m->best_score && isfinite(m->best_score)) return PLANTED_OK;
    m->best_score = score;
    m->best->smooth = trial->smooth;
    COPY(m->best->direction, trial->direction, s->x.rank);
    return PLANTED_OK;
}

static planted_status try_starts(Multistart *m, double *starts, int count) {
    Candidate trials[STARTS_MAX];
    const Candidate *finalists[FINALISTS_MAX];
    double merits[STARTS_MAX] = {0};
    TRY(run_trials(m, starts, trials, &count));
    for (int i = 0; i < count; i++)
        merits[i] = -trials[i].smooth.objective;
    const double cutoff = FINALIST_RATIO * merits[largest_at(merits, count)];
    for (int chosen = 0; chosen < FINALISTS_MAX;) {
        const int64_t next = largest_at(merits, count);
        if (!(merits[next] > cutoff)) break;
        merits[next] = -INFINITY;
        if (is_duplicate(finalists, chosen, &trials[next], m->newton.sample->x.rank)) continue;
        finalists[chosen++] = &trials[next];
        TRY(finish_trial(m, &trials[next]));
    }
    return PLANTED_OK;
}

/* The other starts are computed only if that of least squares is not conclusive. */
static planted_status try_moment_starts(Multistart *m, double *starts) {
    const Sample *s = m->newton.sample;
    const int64_t n = s->response.rows;
    Candidate linear = new_trial(starts);
    sample_moment(s, m->scores.response.y, 0, starts);
    if (square(normalise(starts, s->x.rank)) > promising_linear_r2 * (double)n * m->total)
        TRY(newton_descend(&m->newton, &linear, trial_descent));
    if (is_conclusive(m, &linear)) return try_starts(m, starts, 1);
    TRY(moment_starts(&m->scores, starts));
    return try_starts(m, starts, STARTS_MAX);
}

static planted_status multistart_begin(const Sample *s, Candidate *best, Multistart *m) {
    const int64_t n = s->response.rows;
    const double mean = response_mean(&s->response);
    double *scores = NEW(s->job->scratch, double, n);
    *m = (Multistart){.scores = *s, .best = best, .best_score = INFINITY};
    TRY(newton_create(s, &m->newton));
    m->scores.response = (Response){scores, n, .family = FAMILY_GAUSSIAN};
    for (int64_t i = 0; i < n; i++) {
        scores[i] = weight_of(&s->response, i) * (s->response.y[i] - mean);
        m->total += scores[i] * (s->response.y[i] - mean);
    }
    return PLANTED_OK;
}

static planted_status search_rows(const Sample *s, int random_rounds, Start *start, bool *weak) {
    const int64_t n = s->response.rows;
    double *starts = NEW(s->job->scratch, double, STARTS_MAX * s->x.rank);
    Multistart m;
    TRY(multistart_begin(s, &start->candidate, &m));
    TRY(try_moment_starts(&m, starts));
    for (int round = 1; round <= random_rounds && s->x.rank > 1 && is_weak(&m); round++) {
        const double before = m.best_score;
        TRY(random_starts(&m.scores, round, starts));
        TRY(try_starts(&m, starts, RANDOM_STARTS));
        start->needed_random_starts |= m.best_score < before - improvement * (double)n;
    }
    start->explained = explained_share(&m);
    *weak = is_weak(&m);
    return PLANTED_OK;
}

planted_status search_direction(const Sample *sample, int random_rounds, Start *start) {
    const int64_t n = sample->response.rows,
                  rank = smaller(sample->x.rank, larger(1, n / ROWS_PER_COMPONENT_MIN));
    *start = (Start){.candidate.direction = NEW(sample->job->scratch, double, sample->x.rank)};
    TRY(job_memory(sample->job));
    start->candidate.direction[0] = 1;
    for (int64_t rows = larger(FIRST_ROWS, FIRST_ROWS_PER_COMPONENT * rank);;
         rows *= ROW_GROWTH, random_rounds /= ROW_GROWTH) {
        const ArenaBlock *mark = sample->job->scratch->newest;
        Sample subsample;
        bool weak = false;
        TRY(sample_draw(sample, smaller(rows, n), rank, &subsample));

        TRY(search_rows(&subsample, random_rounds, start, &weak));
        arena_rewind(sample->job->scratch, mark);
        if (!weak || rows >= n) return PLANTED_OK;
    }
}

planted_status search_near_line(const Sample *s, Start *start) {
    double *linear = NEW(s->job->scratch, double, s->x.rank);
    Multistart m;
    *start = (Start){.candidate.direction = NEW(s->job->scratch, double, s->x.rank)};
    TRY(multistart_begin(s, &start->candidate, &m));
    start->candidate.direction[0] = 1;
    sample_moment(s, m.scores.response.y, 0, linear);
    return try_starts(&m, linear, 1);
}
