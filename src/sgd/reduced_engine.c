#include "sgd/ensemble.h"

enum { SWEEPS_MAX = 64, DRAWS = SWEEPS_MAX * STREAM_LANES };

typedef struct {
    LaneStreams streams;
    Stream retries[STREAM_LANES];
    Extras extras;
    _Alignas(64) float normals[2 * DRAWS], rests[DRAWS], trials[2 * DRAWS];
} Draws;

typedef struct {
    ReducedBlock blocks[REDUCED_BLOCKS_MAX];
    Draws draws[REDUCED_BLOCKS_MAX];
    SgdRule rule;
    const Ensemble *ensemble;
    int count, used; /* blocks, and sweeps taken from the present draws */
} Worker;

static void *new_worker(const Ensemble *e, int64_t width) {
    Worker *w = NEW(e->job->scratch, Worker, 1);
    if (!w) return NULL;
    w->rule = ensemble_rule(e);
    w->ensemble = e;
    w->count = (int)(width / STREAM_LANES);
    for (int i = 0; i < w->count; i++)
        extras_allocate(e, DRAWS, e->job->scratch, &w->draws[i].extras);
    return w;
}

static void begin(void *worker, int64_t first) {
    Worker *w = worker;
    const Ensemble *e = w->ensemble;
    w->used = SWEEPS_MAX;
    for (int i = 0; i < w->count; i++, first += STREAM_LANES) {
        w->blocks[i] = (ReducedBlock){.normals = NULL};
        extras_begin(e, first, &w->draws[i].extras);
        for (int lane = 0; lane < STREAM_LANES; lane++) {
            Stream *stream = &w->draws[i].retries[lane];
            *stream = stream_open(trial_key(e, PURPOSE_START, first + lane));
            lanes_rekey(&w->draws[i].streams, lane, trial_key(e, PURPOSE_INPUTS, first + lane));
            const double along = fabs(stream_normal(stream)),
                         rest = stream_chi_squared(stream, (double)(e->law.dim - 1));
            w->blocks[i].overlap[lane] =
                isnan(e->start_overlap) ? along / sqrt(square(along) + rest) : e->start_overlap;
        }
    }
}

/* Draws come in whole chunks, so that recording a trajectory does not change it. */
static void advance(void *worker, int sweeps) {
    Worker *w = worker;
    const bool refill = w->used == SWEEPS_MAX;
    if (refill) w->used = 0;
    for (int i = 0; i < w->count; i++) {
        Draws *draws = &w->draws[i];
        const int64_t at = (int64_t)w->used * STREAM_LANES;
        if (refill) {
            kernels()->draw(&draws->streams, DRAW_NORMAL, draws->normals, COUNT_OF(draws->normals));
            lanes_chi_squared(&draws->streams, draws->retries, (double)(w->rule.dim - 2),
                              draws->trials, draws->rests, DRAWS);
            extras_draw(w->ensemble, STREAM_LANES, SWEEPS_MAX, &draws->extras);
        }
        w->blocks[i].normals = draws->normals + 2 * at;
        w->blocks[i].rests = draws->rests + at;
        w->blocks[i].radii = draws->extras.radii ? draws->extras.radii + at : NULL;
        w->blocks[i].label_noise =
            draws->extras.label_noise ? draws->extras.label_noise + at : NULL;
    }
    kernels()->sgd_reduced(&w->rule, w->blocks, w->count, sweeps);
    w->used += sweeps;
}

static Reading read(const void *worker, int64_t trial, bool is_last) {
    const ReducedBlock *block = &((const Worker *)worker)->blocks[trial / STREAM_LANES];
    (void)is_last;
    return (Reading){block->measured[trial % STREAM_LANES], &block->milestones,
                     (int)(trial % STREAM_LANES), 0};
}

planted_status run_reduced_engine(Ensemble *e) {
    int64_t blocks = REDUCED_BLOCKS_MAX;
    while (blocks > 1 && e->trials <= blocks / 2 * e->job->threads * STREAM_LANES)
        blocks /= 2;
    return ensemble_run(
        e, &(Engine){blocks * STREAM_LANES, SWEEPS_MAX, 1, new_worker, begin, advance, read});
}
