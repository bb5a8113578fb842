#include "sgd/ensemble.h"

enum {
    ITERATIONS_MAX = 1024,   /* in one call of the kernel */
    WORK_PER_CALL = 1 << 22, /* coordinates between chances to cancel */
    SPARSITY_INTERVAL = 32,
    BLOCKS_MAX = 2,
    PAIRED_FLOATS_MAX = 1600 /* up to this size, two blocks fit in the first-level cache */
};

/* A step moves a coordinate by about step sqrt(dim) of its size, and float32 rounds by up to 6e-8
 * of it. Below this move, where that is over 0.6% of a step, the sums are compensated (Kahan). */
static const double uncompensated_move_min = 1e-5;

typedef struct {
    SgdBlock blocks[BLOCKS_MAX];
    ScalarDraws scalars[BLOCKS_MAX];
    SgdRule rule;
    const Ensemble *ensemble;
    int count;
    int64_t width, size; /* trials in a block, and floats in each of its arrays */
    double *truth, *start;
} State;

static int64_t block_width(const Ensemble *e) {
    return e->law.dim > ACROSS_DIM_MAX ? 1 : kernels()->lanes;
}

static void *new_state(const Ensemble *e, int64_t trials) {
    Arena *arena = e->job->scratch;
    const int64_t dim = e->law.dim, width = block_width(e),
                  size = round_up(dim, DRAW_BLOCK) * width;
    State *s = NEW(arena, State, 1);
    if (!s) return NULL;
    *s = (State){.rule = ensemble_rule(e),
                 .ensemble = e,
                 .count = (int)(trials / width),
                 .width = width,
                 .size = size,
                 .truth = NEW(arena, double, dim),
                 .start = NEW(arena, double, dim)};
    s->rule.along = width == 1;

    s->rule.compensated =
        fmin(e->step.first, e->step.later) * sqrt((double)dim) < uncompensated_move_min;
    for (int i = 0; i < s->count; i++) {
        s->blocks[i] = (SgdBlock){.iterate = NEW(arena, float, size),
                                  .truth = NEW(arena, float, size),
                                  .sample = NEW(arena, float, size),
                                  .carry = s->rule.compensated ? NEW(arena, float, size) : NULL};
        scalar_draws_allocate(e, ITERATIONS_MAX * width, arena, &s->scalars[i]);
    }
    return s;
}

static void draw_truth_and_start(const Ensemble *e, int64_t trial, double *truth, double *start) {
    const int64_t dim = e->law.dim;
    Rng direction = rng_open(trial_key(e, PURPOSE_DIRECTION, trial)),
        starts = rng_open(trial_key(e, PURPOSE_START, trial));
    ZERO(truth, dim);
    if (e->axis_direction)
        truth[0] = 1;
    else
        rng_unit_vector(&direction, truth, dim);
    rng_unit_vector(&starts, start, dim);
    double drawn = dot(start, truth, dim),
           overlap = isnan(e->start_overlap) ? fabs(drawn) : e->start_overlap;
    add_scaled(start, -drawn, truth, dim);
    normalise(start, dim);
    rescale(start, sqrt(1 - square(overlap)), dim);
    add_scaled(start, overlap, truth, dim);
}

static void begin_block(State *s, SgdBlock *block, ScalarDraws *scalars, int64_t first) {
    const Ensemble *e = s->ensemble;
    *block = (SgdBlock){block->iterate,
                        block->truth,
                        block->sample,
                        block->carry,
                        lanes_open(trial_key(e, PURPOSE_INPUTS, first)),
                        .radii = scalars->radii,
                        .label_noise = scalars->label_noise};
    ZERO(block->sample, s->size);
    ZERO(block->iterate, s->size);
    if (block->carry) ZERO(block->carry, s->size);
    scalar_draws_begin(e, first, scalars);
    for (int lane = 0; lane < RNG_LANES; lane++)
        block->keep[lane] = s->rule.compensated ? 0 : 1;
    for (int lane = 0; lane < s->width; lane++) {
        lanes_rekey(&block->rngs, lane, trial_key(e, PURPOSE_INPUTS, first + lane));
        draw_truth_and_start(e, first + lane, s->truth, s->start);
        for (int64_t i = 0; i < e->law.dim; i++) {
            block->truth[i * s->width + lane] = (float)s->truth[i];
            block->iterate[i * s->width + lane] = (float)s->start[i];
        }
    }
}

static void begin(void *state, int64_t first) {
    State *s = state;
    for (int i = 0; i < s->count; i++)
        begin_block(s, &s->blocks[i], &s->scalars[i], first + i * s->width);
}

static void advance(void *state, int iterations) {
    State *s = state;
    for (int i = 0; i < s->count; i++)
        scalar_draws_fill(s->ensemble, s->width, iterations, &s->scalars[i]);
    kernels()->sgd_full(&s->rule, s->blocks, s->count, iterations);
}

static Reading read(const void *state, int64_t trial, bool is_last) {
    const State *s = state;
    const SgdBlock *block = &s->blocks[trial / s->width];
    const int lane = (int)(trial % s->width);
    double energy = 0, fourth = 0;
    for (int64_t i = lane; (is_last || s->ensemble->sparsity) && i < s->size; i += s->width) {
        energy += square(block->iterate[i]);
        fourth += square(square(block->iterate[i]));
    }
    return (Reading){block->overlap[lane], &block->hits, lane,
                     energy > 0 ? sqrt(fourth) / energy : 0};
}

planted_status run_full_engine(Ensemble *e) {
    const int64_t chunk = larger(
        1, smaller(e->sparsity ? SPARSITY_INTERVAL : ITERATIONS_MAX, WORK_PER_CALL / e->law.dim));
    const int64_t width = block_width(e);
    const bool pairs =
        e->law.dim * width <= PAIRED_FLOATS_MAX && e->trials >= 2 * width * e->job->threads;
    return ensemble_run(e, &(Engine){(pairs ? BLOCKS_MAX : 1) * width, chunk, e->law.dim, new_state,
                                     begin, advance, read});
}
