/* What the two engines share: dealing blocks of trials to threads, and keeping their records. */
#include "index/ensemble.h"

#include <omp.h>
#include <stdatomic.h>

typedef struct {
    Ensemble *ensemble;
    const Engine *engine;
    atomic_llong sweeps_done;
    atomic_bool cancelled;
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

/* Only the calling thread may report, so it reports for all. */
static bool keep_going(Run *run, int64_t sweeps) {
    const Ensemble *e = run->ensemble;
    double done = (double)(atomic_fetch_add(&run->sweeps_done, sweeps) + sweeps),
           all = (double)e->trials * (double)(e->steps + 1);
    if (omp_get_thread_num() == 0 && job_progress(e->job, "running", done / all) != PLANTED_OK)
        run->cancelled = true;
    return !run->cancelled;
}

/* Sweep number t measures the overlap after t steps, so a run has one sweep more than steps. */
static void run_block(Run *run, void *worker, int64_t first) {
    Ensemble *e = run->ensemble;
    const Engine *engine = run->engine;
    const int64_t trials = smaller(engine->width, e->trials - first);
    engine->begin(worker, first);
    for (int64_t done = 0, record = 0; done <= e->steps;) {
        const int64_t stop = record < e->records ? (int64_t)e->record_steps[record] : e->steps;
        const int sweeps = (int)smaller(engine->chunk - done % engine->chunk, stop + 1 - done);
        done += sweeps;
        engine->advance(worker, sweeps);
        for (int64_t i = 0; i < trials; i++) {
            const Reading reading = engine->read(worker, i, done > e->steps);
            const int lane = (int)(i % STREAM_LANES);
            e->weak_time[first + i] += done > e->steps && !reading.milestones->weak[lane]
                                           ? NAN
                                           : (double)reading.milestones->before_weak[lane];
            e->strong_time[first + i] += done > e->steps && !reading.milestones->strong[lane]
                                             ? NAN
                                             : (double)reading.milestones->before_strong[lane];
            e->final_overlap[first + i] = clamp(reading.overlap, -1, 1);
            if (e->sparsity)
                e->sparsity[first + i] = fmax(e->sparsity[first + i], reading.sparsity);
            if (e->final_sparsity) e->final_sparsity[first + i] = reading.sparsity;
        }
        if (done > stop && record < e->records) {
            COPY(e->trajectory + record * e->trials + first, e->final_overlap + first, trials);
            record++;
        }
        if (!keep_going(run, sweeps * trials)) return;
    }
}

planted_status ensemble_run(Ensemble *e, const Engine *engine) {
    const Job *job = e->job;
    const int64_t blocks = divide_up(e->trials, engine->width);
    const int threads = (int)smaller(job->threads, blocks);
    void **workers = NEW(job->scratch, void *, threads);
    for (int i = 0; workers && i < threads; i++)
        workers[i] = engine->new_worker(e, engine->width);
    TRY(job_memory(job));
    Run run = {.ensemble = e, .engine = engine};
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int64_t block = 0; block < blocks; block++)
        if (!run.cancelled) run_block(&run, workers[omp_get_thread_num()], block * engine->width);
    return run.cancelled ? PLANTED_CANCELLED : PLANTED_OK;
}
