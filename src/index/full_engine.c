#include "index/ensemble.h"

enum {

    SWEEPS_MAX = 1024,       /* in one call of the kernel */
    WORK_PER_CALL = 1 << 22, /* coordinates between chances to cancel */
    SPARSITY_INTERVAL = 32
};

typedef struct {
    SgdBlock block;
    SgdRule rule;
    const Ensemble *ensemble;
    int64_t width, size; /* trials in the block, and floats in each of its arrays */
    Extras extras;
    double *truth, *start;
} Worker;

static void *new_worker(const Ensemble *e, int64_t width) {
    Arena *arena = e->job->scratch;
    const int64_t dim = e->law.dim, size = round_up(dim, DRAW_BLOCK) * width;
    Worker *w = NEW(arena, Worker, 1);
    if (!w) return NULL;
    *w = (Worker){.block = {.iterate = NEW(arena, float, size),
                            .truth = NEW(arena, float, size),
                            .sample = NEW(arena, float, size)},
                  .rule = ensemble_rule(e),
                  .ensemble = e,
                  .width = width,
                  .size = size,
                  .truth = NEW(arena, double, dim),
                  .start = NEW(arena, double, dim)};
    w->rule.along = width == 1;
    /* A step moves a coordinate by about step * sqrt(dim) of its size; float32 resolves 6e-8. */
    w->rule.compensated = fmin(e->step.first, e->step.later) * sqrt((double)dim) < 1e-5;
    if (w->rule.compensated) w->block.carry = NEW(arena, float, size);
    extras_allocate(e, SWEEPS_MAX * width, arena, &w->extras);
    return w;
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

static void begin(void *worker, int64_t first) {
    Worker *w = worker;
    const Ensemble *e = w->ensemble;
    SgdBlock *block = &w->block;
    *block = (SgdBlock){block->iterate,
                        block->truth,
                        block->sample,
                        block->carry,
                        lanes_open(trial_key(e, PURPOSE_INPUTS, first)),
                        .radii = w->extras.radii,
                        .label_noise = w->extras.label_noise};
    ZERO(block->sample, w->size);
    ZERO(block->iterate, w->size);
    if (block->carry) ZERO(block->carry, w->size);
    extras_begin(e, first, &w->extras);
    for (int lane = 0; lane < STREAM_LANES; lane++)
        block->keep[lane] = w->rule.compensated ? 0 : 1;
    for (int lane = 0; lane < w->width; lane++) {
        lanes_rekey(&block->streams, lane, trial_key(e, PURPOSE_INPUTS, first + lane));
        draw_truth_and_start(e, first + lane, w->truth, w->start);
        for (int64_t i = 0; i < e->law.dim; i++) {
            block->truth[i * w->width + lane] = (float)w->truth[i];
            block->iterate[i * w->width + lane] = (float)w->start[i];
        }
    }
}

static void advance(void *worker, int sweeps) {
    Worker *w = worker;
    extras_draw(w->ensemble, w->width, sweeps, &w->extras);
    kernels()->sgd_sweeps(&w->rule, &w->block, sweeps);
}

static Reading read(const void *worker, int64_t trial, bool is_last) {
    const Worker *w = worker;
    double energy = 0, fourth = 0;
    for (int64_t i = trial; (is_last || w->ensemble->sparsity) && i < w->size; i += w->width) {
        energy += square(w->block.iterate[i]);
        fourth += square(square(w->block.iterate[i]));
    }
    return (Reading){w->block.overlap[trial], &w->block.milestones,
                     energy > 0 ? sqrt(fourth) / energy : 0};
}

planted_status run_full_engine(Ensemble *e) {
    const int64_t chunk = larger(
        1, smaller(e->sparsity ? SPARSITY_INTERVAL : SWEEPS_MAX, WORK_PER_CALL / e->law.dim));
    return ensemble_run(e, &(Engine){e->law.dim > ACROSS_DIM_MAX ? 1 : kernels()->lanes, chunk,
                                     e->law.dim, new_worker, begin, advance, read});
}
