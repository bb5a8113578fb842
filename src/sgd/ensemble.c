/* What the two engines share: dealing blocks of trials to threads, and keeping their records. */
#include "sgd/ensemble.h"

#include "base/pool.h"

enum { REPORT_INTERVAL = 1 << 14 }; /* in turns times their size */

typedef struct {
    Ensemble *ensemble;
    const Engine *engine;
    void **states;
} Run;

SgdRule ensemble_rule(const Ensemble *e) {
    const Rule *rule = &e->rule;
    return (SgdRule){.teacher = &rule->teacher,
                     .student = &rule->student,
                     .dim = e->inputs.law.dim,
                     .draw = e->inputs.law.draw,
                     .on_sphere = e->inputs.law.on_sphere,
                     .first_step = (float)e->step.first,
                     .later_step = (float)e->step.later,
                     .clip = (float)e->clip,
                     .batch = rule->request.batch,
                     .is_signed = e->is_signed,
                     .correlates = rule->correlates,
                     .look_ahead = (float)rule->look_ahead,
                     .transform = rule->labels.transform,
                     .smoothing = rule->smoothing.count ? &rule->smoothing : NULL};
}

void scalar_draws_allocate(const Ensemble *e, int64_t size, Arena *arena, ScalarDraws *scalars) {
    if (e->inputs.law.has_radius) scalars->radii = NEW(arena, float, size);
    if (e->rule.labels.noise > 0) scalars->label_noise = NEW(arena, float, size);
}

void scalar_draws_begin(const Ensemble *e, int64_t first, ScalarDraws *scalars) {
    for (int lane = 0; lane < RNG_LANES && (scalars->radii || scalars->label_noise); lane++) {
        scalars->radius_rngs[lane] = rng_open(trial_key(e, PURPOSE_RADII, first + lane));
        scalars->noise_rngs[lane] = rng_open(trial_key(e, PURPOSE_NOISE, first + lane));
    }
}

void scalar_draws_fill(const Ensemble *e, int64_t width, int turns, ScalarDraws *scalars) {
    for (int64_t i = 0; scalars->radii && i < turns * width; i++)
        scalars->radii[i] = (float)law_radius(&e->inputs.law, &scalars->radius_rngs[i % width]);
    for (int64_t i = 0; scalars->label_noise && i < turns * width; i++)
        scalars->label_noise[i] =
            (float)(e->rule.labels.noise * rng_normal(&scalars->noise_rngs[i % width]));
}

/* The turns taken once the overlap after so many steps has been measured. */
static int64_t turns_for(const Ensemble *e, int64_t steps) {
    return steps * e->rule.request.batch + 1;
}

/* Adds a trial's latest turns to its results, and returns whether it has ended. It stops early
 * only at the end of a chunk, so that where it stops does not depend on what is recorded. */
static bool update_trial(const Run *run, const void *state, int64_t first, int64_t i,
                         int64_t done) {
    Ensemble *e = run->ensemble;
    const int64_t trial = first + i;
    Reading reading = run->engine->read(state, i, false);
    const HittingTimes *reached = reading.hits;
    const int lane = reading.lane;
    const bool arrived = e->stop == STOP_WEAK ? reached->weak[lane]
                                              : e->stop == STOP_STRONG && reached->strong[lane];
    const bool ends = done == turns_for(e, e->steps) || (arrived && done % run->engine->chunk == 0);
    if (ends) reading = run->engine->read(state, i, true);
    e->hitting_time[trial] +=
        ends && !reached->weak[lane] ? NAN : (double)reached->before_weak[lane];
    e->strong_hitting_time[trial] +=
        ends && !reached->strong[lane] ? NAN : (double)reached->before_strong[lane];
    e->final_overlap[trial] = clamp(reading.overlap, -1, 1);
    if (e->sparsity) e->sparsity[trial] = fmax(e->sparsity[trial], reading.sparsity);
    if (e->final_sparsity) e->final_sparsity[trial] = reading.sparsity;
    return ends;
}

static void advance(const Run *run, void *state, int64_t done, int count) {
    const Rule *rule = &run->ensemble->rule;
    const int64_t batch = rule->request.batch;
    float factors[TURNS_MAX];
    if (rule->request.schedule) {
        int64_t step = done / batch, member = done % batch;
        for (int i = 0; i < count; i++) {
            factors[i] = (float)step;
            if (++member == batch) step++, member = 0;
        }
        kernels()->link_values(&rule->schedule, factors, factors, count);
    }
    run->engine->advance(state,
                         &(Turns){count, done % batch, rule->request.schedule ? factors : NULL});
}

static planted_status run_block(void *context, int64_t block, Worker *worker) {
    const Run *run = context;
    Ensemble *e = run->ensemble;
    const Engine *engine = run->engine;
    void *state = run->states[worker->thread];
    const int64_t first = block * engine->width, trials = smaller(engine->width, e->trials - first);
    bool ended[WIDTH_MAX] = {false};
    int64_t record = 0, reported = 0;
    engine->begin(state, first);
    for (int64_t done = 0, running = trials; running > 0;) {
        const int64_t stop =
            turns_for(e, record < e->records ? (int64_t)e->record_steps[record] : e->steps);
        const int count = (int)smaller(engine->chunk - done % engine->chunk, stop - done);
        advance(run, state, done, count);
        done += count;
        for (int64_t i = 0; i < trials; i++)
            if (!ended[i]) running -= ended[i] = update_trial(run, state, first, i, done);
        if (done == stop && record < e->records) {
            COPY(e->trajectory + record * e->trials + first, e->final_overlap + first, trials);
            record++;
        }
        if ((done - reported) * engine->turn_size < REPORT_INTERVAL) continue;
        TRY(worker_advance(worker, (double)((done - reported) * trials)));
        reported = done;
    }
    for (; record < e->records; record++)
        COPY(e->trajectory + record * e->trials + first, e->final_overlap + first, trials);
    return worker_advance(worker, (double)(turns_for(e, e->steps) - reported) * (double)trials);
}

planted_status ensemble_run(Ensemble *e, const Engine *engine) {
    const Job *job = e->job;
    const int64_t blocks = divide_up(e->trials, engine->width),
                  threads = smaller(job->threads, blocks);
    Run run = {e, engine, NEW(job->scratch, void *, threads)};
    for (int i = 0; run.states && i < threads; i++)
        run.states[i] = engine->new_state(e, engine->width);
    TRY(job_memory(job));
    return pool_run(job,
                    &(Tasks){"running", blocks, (double)e->trials * (double)turns_for(e, e->steps),
                             run_block, &run});
}
