/* What the two engines share: dealing blocks of trials to threads, and keeping their records. */
#include "sgd/ensemble.h"

#include "base/crew.h"

enum {
    WIDTH_MAX = REDUCED_BLOCKS_MAX * STREAM_LANES,
    REPORT_INTERVAL = 1 << 14 /* in sweeps times their size */
};

typedef struct {
    Ensemble *ensemble;
    const Engine *engine;
    void **workers;
} Run;

SgdRule ensemble_rule(const Ensemble *e) {
    return (SgdRule){.teacher = &e->teacher,
                     .student = &e->student,
                     .dim = e->law.dim,
                     .draw = e->law.draw,
                     .on_sphere = e->law.on_sphere,
                     .first_step = (float)e->step.first,
                     .later_step = (float)e->step.later,
                     .clip = (float)e->clip};
}

void extras_allocate(const Ensemble *e, int64_t size, Arena *arena, Extras *extras) {
    if (e->law.has_radius) extras->radii = NEW(arena, float, size);
    if (e->label_noise > 0) extras->label_noise = NEW(arena, float, size);
}

void extras_begin(const Ensemble *e, int64_t first, Extras *extras) {
    for (int lane = 0; lane < STREAM_LANES && (extras->radii || extras->label_noise); lane++) {
        extras->radius_streams[lane] = stream_open(trial_key(e, PURPOSE_RADII, first + lane));
        extras->noise_streams[lane] = stream_open(trial_key(e, PURPOSE_NOISE, first + lane));
    }
}

void extras_draw(const Ensemble *e, int64_t width, int sweeps, Extras *extras) {
    for (int64_t i = 0; extras->radii && i < sweeps * width; i++)
        extras->radii[i] = (float)law_radius(&e->law, &extras->radius_streams[i % width]);
    for (int64_t i = 0; extras->label_noise && i < sweeps * width; i++)
        extras->label_noise[i] =
            (float)(e->label_noise * stream_normal(&extras->noise_streams[i % width]));
}

/* Books what a trial did in the latest sweeps, and returns whether it has ended. It may stop early
 * only at the end of a chunk, so that where it stops does not depend on what is recorded. */
static bool book(const Run *run, const void *worker, int64_t first, int64_t i, int64_t done) {
    Ensemble *e = run->ensemble;
    const int64_t trial = first + i;
    Reading reading = run->engine->read(worker, i, false);
    const Milestones *reached = reading.milestones;
    const int lane = reading.lane;
    const bool arrived = e->stop == STOP_WEAK ? reached->weak[lane]
                                              : e->stop == STOP_STRONG && reached->strong[lane];
    const bool ends = done > e->steps || (arrived && done % run->engine->chunk == 0);
    if (ends) reading = run->engine->read(worker, i, true);
    e->hitting_time[trial] +=
        ends && !reached->weak[lane] ? NAN : (double)reached->before_weak[lane];
    e->strong_hitting_time[trial] +=
        ends && !reached->strong[lane] ? NAN : (double)reached->before_strong[lane];
    e->final_overlap[trial] = clamp(reading.overlap, -1, 1);
    if (e->sparsity) e->sparsity[trial] = fmax(e->sparsity[trial], reading.sparsity);
    if (e->final_sparsity) e->final_sparsity[trial] = reading.sparsity;
    return ends;
}

/* Sweep number t measures the overlap after t steps, so a run has one sweep more than steps. */
static planted_status run_block(void *context, int64_t block, Hand *hand) {
    const Run *run = context;
    Ensemble *e = run->ensemble;
    const Engine *engine = run->engine;
    void *worker = run->workers[hand->thread];
    const int64_t first = block * engine->width, trials = smaller(engine->width, e->trials - first);
    bool ended[WIDTH_MAX] = {false};
    int64_t record = 0, reported = 0;
    engine->begin(worker, first);
    for (int64_t done = 0, running = trials; running > 0;) {
        const int64_t stop = record < e->records ? (int64_t)e->record_steps[record] : e->steps;
        const int sweeps = (int)smaller(engine->chunk - done % engine->chunk, stop + 1 - done);
        done += sweeps;
        engine->advance(worker, sweeps);
        for (int64_t i = 0; i < trials; i++)
            if (!ended[i]) running -= ended[i] = book(run, worker, first, i, done);
        if (done > stop && record < e->records) {
            COPY(e->trajectory + record * e->trials + first, e->final_overlap + first, trials);
            record++;
        }
        if ((done - reported) * engine->sweep_size < REPORT_INTERVAL) continue;
        TRY(hand_advance(hand, (double)((done - reported) * trials)));
        reported = done;
    }
    for (; record < e->records; record++)
        COPY(e->trajectory + record * e->trials + first, e->final_overlap + first, trials);
    return hand_advance(hand, (double)(e->steps + 1 - reported) * (double)trials);
}

planted_status ensemble_run(Ensemble *e, const Engine *engine) {
    const Job *job = e->job;
    const int64_t blocks = divide_up(e->trials, engine->width),
                  threads = smaller(job->threads, blocks);
    Run run = {e, engine, NEW(job->scratch, void *, threads)};
    for (int i = 0; run.workers && i < threads; i++)
        run.workers[i] = engine->new_worker(e, engine->width);
    TRY(job_memory(job));
    return crew_run(job, &(Tasks){"running", blocks, (double)e->trials * (double)(e->steps + 1),
                                  run_block, &run});
}
