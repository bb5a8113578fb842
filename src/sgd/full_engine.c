/* SGD on every coordinate. The kernel draws a law's own samples as it goes; any others are drawn
 * here, and given to it. */
#include "sgd/ensemble.h"

enum {
    WORK_PER_CALL = 1 << 22, /* coordinates between chances to cancel */
    SPARSITY_INTERVAL = 32,
    BLOCKS_MAX = 2,
    PAIRED_FLOATS_MAX = 1600 /* up to this size, two blocks fit in the first-level cache */
};

/* Given samples must be spread over the lanes one number at a time, which beyond this dimension
 * costs more than a trial alone waits for its link. They come in about so many floats at once. */
enum { GIVEN_ACROSS_DIM_MAX = 128, GIVEN_FLOATS = 1 << 13 };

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
    /* For given samples: */
    float *given[BLOCKS_MAX], *spikes, *sample;
    InputRngs rngs[BLOCKS_MAX * RNG_LANES];
} State;

static int64_t block_width(const Ensemble *e) {
    const int64_t most = inputs_are_white(&e->inputs) ? ACROSS_DIM_MAX : GIVEN_ACROSS_DIM_MAX;
    return e->inputs.law.dim > most ? 1 : kernels()->lanes;
}

/* It does not depend on the block's width, so that neither does the step at which a trial stops. */
static int64_t chunk_of(const Ensemble *e) {
    const int64_t dim = e->inputs.law.dim, most = inputs_are_white(&e->inputs) ? WORK_PER_CALL / dim
                                                  : dim > GIVEN_ACROSS_DIM_MAX
                                                      ? GIVEN_FLOATS / dim
                                                      : GIVEN_FLOATS / RNG_LANES / dim;
    return larger(1, smaller(e->sparsity ? SPARSITY_INTERVAL : TURNS_MAX, most));
}

static void allocate_given(State *s, Arena *arena) {
    const int64_t dim = s->rule.dim;
    s->rule.on_sphere = false;
    s->spikes = NEW(arena, float, s->count * s->width * dim);
    s->sample = NEW(arena, float, dim);
    for (int i = 0; i < s->count; i++) {
        s->given[i] = NEW(arena, float, chunk_of(s->ensemble) * s->size);
        s->scalars[i].radii = NULL;
    }
}

static void *new_state(const Ensemble *e, int64_t trials) {
    Arena *arena = e->job->scratch;
    const int64_t dim = e->inputs.law.dim, width = block_width(e),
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
    s->rule.compensated = s->rule.batch > 1 || !inputs_are_white(&e->inputs) ||
                          fmin(e->step.first, e->step.later) * e->least_factor * sqrt((double)dim) <
                              uncompensated_move_min;
    for (int i = 0; i < s->count; i++) {
        s->blocks[i] = (SgdBlock){.iterate = NEW(arena, float, size),
                                  .truth = NEW(arena, float, size),
                                  .sample = NEW(arena, float, size),
                                  .carry = s->rule.compensated ? NEW(arena, float, size) : NULL};
        scalar_draws_allocate(e, TURNS_MAX * width, arena, &s->scalars[i]);
    }
    if (!inputs_are_white(&e->inputs)) allocate_given(s, arena);
    return s;
}

static void draw_truth_and_start(const Ensemble *e, int64_t trial, double *truth, double *start,
                                 float *spike) {
    const int64_t dim = e->inputs.law.dim;
    Rng direction = rng_open(trial_key(e, PURPOSE_DIRECTION, trial)),
        starts = rng_open(trial_key(e, PURPOSE_START, trial));
    ZERO(truth, dim);
    if (e->axis_direction)
        truth[0] = 1;
    else
        rng_unit_vector(&direction, truth, dim);
    inputs_draw_spike(&e->inputs, truth, &direction, spike);
    rng_unit_vector(&starts, start, dim);
    double drawn = dot(start, truth, dim),
           overlap = isnan(e->start_overlap) ? fabs(drawn) : e->start_overlap;
    add_scaled(start, -drawn, truth, dim);
    normalise(start, dim);
    rescale(start, sqrt(1 - square(overlap)), dim);
    add_scaled(start, overlap, truth, dim);
}

static float *spike_of(const State *s, int64_t trial) {
    return s->spikes ? s->spikes + trial * s->rule.dim : NULL;
}

static void begin_block(State *s, int number, int64_t first) {
    const Ensemble *e = s->ensemble;
    SgdBlock *block = &s->blocks[number];
    ScalarDraws *scalars = &s->scalars[number];
    *block = (SgdBlock){block->iterate,
                        block->truth,
                        block->sample,
                        block->carry,
                        lanes_open(trial_key(e, PURPOSE_INPUTS, first)),
                        .radii = scalars->radii,
                        .label_noise = scalars->label_noise,
                        .given = s->given[number]};
    ZERO(block->sample, s->size);
    ZERO(block->iterate, s->size);
    if (block->carry) ZERO(block->carry, s->size);
    scalar_draws_begin(e, first, scalars);
    for (int lane = 0; lane < RNG_LANES; lane++)
        block->keep[lane] = s->rule.compensated ? 0 : 1;
    for (int lane = 0; lane < s->width; lane++) {
        lanes_rekey(&block->rngs, lane, trial_key(e, PURPOSE_INPUTS, first + lane));
        const int64_t trial = number * s->width + lane;
        if (block->given)
            s->rngs[trial] = input_rngs(e->job->seed, (uint64_t)(e->first_trial + first + lane));
        draw_truth_and_start(e, first + lane, s->truth, s->start, spike_of(s, trial));
        for (int64_t i = 0; i < e->inputs.law.dim; i++) {
            block->truth[i * s->width + lane] = (float)s->truth[i];
            block->iterate[i * s->width + lane] = (float)s->start[i];
        }
    }
}

static void begin(void *state, int64_t first) {
    State *s = state;
    for (int i = 0; i < s->count; i++)
        begin_block(s, i, first + i * s->width);
}

static void give_samples(State *s, int number, int turns) {
    for (int64_t lane = 0; lane < s->width; lane++) {
        const int64_t trial = number * s->width + lane;
        for (int turn = 0; turn < turns; turn++) {
            float *out = s->given[number] + turn * s->size + lane;
            inputs_sample(&s->ensemble->inputs, spike_of(s, trial), -1, &s->rngs[trial],
                          s->width == 1 ? out : s->sample);
            for (int64_t i = 0; s->width > 1 && i < s->rule.dim; i++)
                out[i * s->width] = s->sample[i];
        }
    }
}

static void advance(void *state, const Turns *turns) {
    State *s = state;
    for (int i = 0; i < s->count; i++) {
        scalar_draws_fill(s->ensemble, s->width, turns->count, &s->scalars[i]);
        if (s->given[i]) give_samples(s, i, turns->count);
    }
    kernels()->sgd_full(&s->rule, s->blocks, s->count, turns);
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
    const int64_t width = block_width(e);
    const bool pairs =
        e->inputs.law.dim * width <= PAIRED_FLOATS_MAX && e->trials >= 2 * width * e->job->threads;
    return ensemble_run(e, &(Engine){(pairs ? BLOCKS_MAX : 1) * width, chunk_of(e),
                                     e->inputs.law.dim, new_state, begin, advance, read});
}
