#include "index/ensemble.h"

#include <omp.h>
#include <stdatomic.h>

enum {
    /* Up to here a trial in each lane stays in the first-level cache, and hides the latency of the
     * link. The layout depends on the dimension alone, so a trial's path does too. */
    ACROSS_DIM_MAX = 256,
    SWEEPS_MAX = 1024,      /* in one call of the kernel */
    WORK_PER_CALL = 1 << 22 /* coordinates between chances to cancel */
};

typedef struct {
    Ensemble *ensemble;
    SgdRule rule;
    int64_t width, padded_dim; /* trials in a block, and coordinates in a trial */
    atomic_llong sweeps_done;
    atomic_bool cancelled;
} Engine;

typedef struct {
    _Alignas(64) SgdBlock block;
    Stream radii[STREAM_LANES], noise[STREAM_LANES];
    double *truth, *start;
} Worker;

static StreamKey trial_key(const Ensemble *e, Purpose purpose, int64_t trial) {
    return (StreamKey){e->job->seed, purpose, (uint64_t)trial};
}

static void draw_truth_and_start(const Ensemble *e, int64_t trial, double *truth, double *start) {
    const int64_t dim = e->law.dim;
    Stream direction = stream_open(trial_key(e, PURPOSE_DIRECTION, trial)),
           starts = stream_open(trial_key(e, PURPOSE_START, trial));
    ZERO(truth, dim);
    if (e->axis_direction)
        truth[0] = 1;
    else
        stream_unit_vector(&direction, truth, dim);
    stream_unit_vector(&starts, start, dim);
    double drawn = dot(start, truth, dim),
           overlap = isnan(e->start_overlap) ? fabs(drawn) : e->start_overlap;
    add_scaled(start, -drawn, truth, dim);
    normalise(start, dim);
    rescale(start, sqrt(1 - square(overlap)), dim);
    add_scaled(start, overlap, truth, dim);
}

/* Lanes past the last trial run further trials, whose results are dropped. */
static void begin_block(const Engine *engine, Worker *worker, int64_t first) {
    const Ensemble *e = engine->ensemble;
    SgdBlock *block = &worker->block;
    *block = (SgdBlock){block->iterate,
                        block->truth,
                        block->sample,
                        block->carry,
                        lanes_open(trial_key(e, PURPOSE_INPUTS, first)),
                        .radii = block->radii,
                        .label_noise = block->label_noise};
    ZERO(block->sample, engine->padded_dim * engine->width);
    ZERO(block->iterate, engine->padded_dim * engine->width);
    if (block->carry) ZERO(block->carry, engine->padded_dim * engine->width);
    for (int lane = 0; lane < STREAM_LANES; lane++)
        block->keep[lane] = engine->rule.compensated ? 0 : 1;
    for (int lane = 0; lane < engine->width; lane++) {
        lanes_rekey(&block->streams, lane, trial_key(e, PURPOSE_INPUTS, first + lane));
        worker->radii[lane] = stream_open(trial_key(e, PURPOSE_RADII, first + lane));
        worker->noise[lane] = stream_open(trial_key(e, PURPOSE_NOISE, first + lane));
        draw_truth_and_start(e, first + lane, worker->truth, worker->start);
        for (int64_t i = 0; i < e->law.dim; i++) {
            block->truth[i * engine->width + lane] = (float)worker->truth[i];
            block->iterate[i * engine->width + lane] = (float)worker->start[i];
        }
    }
}

static void sweep_block(const Engine *engine, Worker *worker, int sweeps) {
    const Ensemble *e = engine->ensemble;
    SgdBlock *block = &worker->block;
    for (int64_t i = 0; block->radii && i < sweeps * engine->width; i++)
        block->radii[i] = (float)law_radius(&e->law, &worker->radii[i % engine->width]);
    for (int64_t i = 0; block->label_noise && i < sweeps * engine->width; i++)
        block->label_noise[i] =
            (float)(e->label_noise * stream_normal(&worker->noise[i % engine->width]));
    ZERO(block->before_weak, STREAM_LANES);
    ZERO(block->before_strong, STREAM_LANES);
    kernels()->sgd_sweeps(&engine->rule, block, sweeps);
}

/* Only the calling thread may report, so it reports for all. */
static bool keep_going(Engine *engine, int64_t sweeps) {
    const Ensemble *e = engine->ensemble;
    double done = (double)(atomic_fetch_add(&engine->sweeps_done, sweeps) + sweeps),
           all = (double)e->trials * (double)(e->steps + 1);
    if (omp_get_thread_num() == 0 && job_progress(e->job, "running", done / all) != PLANTED_OK)
        engine->cancelled = true;
    return !engine->cancelled;
}

/* Sweep number t measures the overlap after t steps, so a run has one sweep more than steps. */
static void run_block(Engine *engine, Worker *worker, int64_t first) {
    Ensemble *e = engine->ensemble;
    const SgdBlock *block = &worker->block;
    const int64_t trials = smaller(engine->width, e->trials - first);
    const int64_t chunk = larger(1, smaller(SWEEPS_MAX, WORK_PER_CALL / e->law.dim));
    begin_block(engine, worker, first);
    for (int64_t done = 0, record = 0; done <= e->steps;) {
        int64_t stop = record < e->records ? (int64_t)e->record_steps[record] : e->steps;
        int sweeps = (int)smaller(chunk, stop + 1 - done);
        sweep_block(engine, worker, sweeps);
        done += sweeps;
        for (int lane = 0; lane < trials; lane++) {
            e->weak_time[first + lane] += block->before_weak[lane];
            e->strong_time[first + lane] += block->before_strong[lane];
            e->final_overlap[first + lane] = clamp(block->overlap[lane], -1, 1);
        }
        if (done > stop && record < e->records) {
            COPY(e->trajectory + record * e->trials + first, e->final_overlap + first, trials);
            record++;
        }
        if (!keep_going(engine, sweeps * trials)) return;
    }
    for (int lane = 0; lane < trials; lane++) {
        if (!block->weak[lane]) e->weak_time[first + lane] = NAN;
        if (!block->strong[lane]) e->strong_time[first + lane] = NAN;
    }
}

static void allocate_worker(const Engine *engine, Arena *arena, Worker *worker) {
    const Ensemble *e = engine->ensemble;
    const int64_t size = engine->padded_dim * engine->width;
    worker->truth = NEW(arena, double, e->law.dim);
    worker->start = NEW(arena, double, e->law.dim);
    worker->block.iterate = NEW(arena, float, size);
    worker->block.truth = NEW(arena, float, size);
    worker->block.sample = NEW(arena, float, size);
    if (engine->rule.compensated) worker->block.carry = NEW(arena, float, size);
    if (e->law.has_radius) worker->block.radii = NEW(arena, float, SWEEPS_MAX * engine->width);
    if (e->label_noise > 0)
        worker->block.label_noise = NEW(arena, float, SWEEPS_MAX * engine->width);
}

planted_status run_full_engine(Ensemble *e) {
    const Job *job = e->job;
    const int64_t dim = e->law.dim;
    /* A step moves a coordinate by about step * sqrt(dim) of its size; float32 resolves 6e-8. */
    const bool compensated = fmin(e->step.first, e->step.later) * sqrt((double)dim) < 1e-5;
    Engine engine = {e,
                     {&e->teacher, &e->student, dim, e->law.draw, e->law.on_sphere, compensated,
                      dim > ACROSS_DIM_MAX, (float)e->step.first, (float)e->step.later,
                      (float)e->clip},
                     .padded_dim = round_up(dim, DRAW_BLOCK)};
    engine.width = engine.rule.along ? 1 : kernels()->lanes;
    const int64_t blocks = divide_up(e->trials, engine.width);
    const int threads = (int)smaller(job->threads, blocks);
    Worker *workers = NEW(job->scratch, Worker, threads);
    for (int i = 0; workers && i < threads; i++)
        allocate_worker(&engine, job->scratch, &workers[i]);
    TRY(job_memory(job));
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int64_t block = 0; block < blocks; block++)
        if (!engine.cancelled)
            run_block(&engine, &workers[omp_get_thread_num()], block * engine.width);
    return engine.cancelled ? PLANTED_CANCELLED : PLANTED_OK;
}
