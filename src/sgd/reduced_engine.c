#include "sgd/ensemble.h"

enum { CHUNK = 64, DRAWS = CHUNK * RNG_LANES };

typedef struct {
    LaneRngs rngs;
    Rng retries[RNG_LANES];
    ScalarDraws scalars;
    _Alignas(64) float normals[2 * DRAWS], thirds[DRAWS], rests[DRAWS], trials[2 * DRAWS];
} Draws;

typedef struct {
    ReducedBlock blocks[REDUCED_BLOCKS_MAX];
    Draws draws[REDUCED_BLOCKS_MAX];
    SgdRule rule;
    const Ensemble *ensemble;
    int count, used; /* blocks, and turns taken from the present draws */
} State;

static void *new_state(const Ensemble *e, int64_t width) {
    State *s = NEW(e->job->scratch, State, 1);
    if (!s) return NULL;
    s->rule = ensemble_rule(e);
    s->rule.stretch = (float)(sqrt(1 + inputs_aligned_spike(&e->inputs)) - 1);
    s->ensemble = e;
    s->count = (int)(width / RNG_LANES);
    for (int i = 0; i < s->count; i++)
        scalar_draws_allocate(e, DRAWS, e->job->scratch, &s->draws[i].scalars);
    return s;
}

static void begin(void *state, int64_t first) {
    State *s = state;
    const Ensemble *e = s->ensemble;
    s->used = CHUNK;
    for (int i = 0; i < s->count; i++, first += RNG_LANES) {
        s->blocks[i] = (ReducedBlock){.normals = NULL};
        scalar_draws_begin(e, first, &s->draws[i].scalars);
        for (int lane = 0; lane < RNG_LANES; lane++) {
            Rng *rng = &s->draws[i].retries[lane];
            *rng = rng_open(trial_key(e, PURPOSE_START, first + lane));
            lanes_rekey(&s->draws[i].rngs, lane, trial_key(e, PURPOSE_INPUTS, first + lane));
            const double along = fabs(rng_normal(rng)),
                         rest = rng_chi_squared(rng, (double)(e->inputs.law.dim - 1));
            s->blocks[i].overlap[lane] =
                isnan(e->start_overlap) ? along / sqrt(square(along) + rest) : e->start_overlap;
        }
    }
}

/* Draws come in whole chunks, so that recording a trajectory does not change it. */
static void advance(void *state, const Turns *turns) {
    State *s = state;
    const bool has_third = s->rule.batch > 1 && s->rule.dim > 2;
    const bool refill = s->used == CHUNK;
    if (refill) s->used = 0;
    for (int i = 0; i < s->count; i++) {
        Draws *draws = &s->draws[i];
        const int64_t at = (int64_t)s->used * RNG_LANES;
        if (refill) {
            kernels()->draw(&draws->rngs, DRAW_NORMAL, draws->normals, COUNT_OF(draws->normals));
            lanes_chi_squared(&draws->rngs, draws->retries, (double)(s->rule.dim - 2 - has_third),
                              draws->trials, draws->rests, DRAWS);
            if (has_third) kernels()->draw(&draws->rngs, DRAW_NORMAL, draws->thirds, DRAWS);
            scalar_draws_fill(s->ensemble, RNG_LANES, CHUNK, &draws->scalars);
        }
        s->blocks[i].normals = draws->normals + 2 * at;
        s->blocks[i].thirds = draws->thirds + at;
        s->blocks[i].rests = draws->rests + at;
        s->blocks[i].radii = draws->scalars.radii ? draws->scalars.radii + at : NULL;
        s->blocks[i].label_noise =
            draws->scalars.label_noise ? draws->scalars.label_noise + at : NULL;
    }
    kernels()->sgd_reduced(&s->rule, s->blocks, s->count, turns);
    s->used += turns->count;
}

static Reading read(const void *state, int64_t trial, bool is_last) {
    const ReducedBlock *block = &((const State *)state)->blocks[trial / RNG_LANES];
    (void)is_last;
    return (Reading){block->measured[trial % RNG_LANES], &block->hits, (int)(trial % RNG_LANES), 0};
}

planted_status run_reduced_engine(Ensemble *e) {
    int64_t blocks = REDUCED_BLOCKS_MAX;
    while (blocks > 1 && e->trials <= blocks / 2 * e->job->threads * RNG_LANES)
        blocks /= 2;
    return ensemble_run(e,
                        &(Engine){blocks * RNG_LANES, CHUNK, 1, new_state, begin, advance, read});
}
