/* The chain that the overlap m follows by itself under a spherically symmetric law. A sample enters
 * only through a along theta, b along the rest of theta*, and the energy q of all else:
 *
 *   o = sqrt(1 - m^2);  y = phi(m a + o b);  m <- (m - c o b) / sqrt(1 + c^2 (b^2 + q))
 *
 * The overlap and its update are in double, because a step can be far below float32's rounding. */
#include "kernels/entries.h"
#include "kernels/sgd_step.h"

/* One vector of trials, partway through a turn. */
typedef struct {
    Floats overlap, complement; /* m and o */
    Floats along, across, third, rest, tangent_energy, label, ahead;
    Floats move, growth, shrink;
} Step;

INLINE void take_sample(const SgdRule *rule, ReducedBlock *block, int64_t turn, int lane,
                        Step *step, const bool is_batched) {
    const int64_t at = turn * RNG_LANES + lane;
    const float *normals = block->normals + turn * DRAW_BLOCK + lane;
    Floats a = load(normals), b = load(normals + RNG_LANES), rest = load(block->rests + at);
    const Floats third = is_batched ? load(block->thirds + at) : splat(0),
                 outside = is_batched ? third * third + rest : rest;
    Floats radius = block->radii ? load(block->radii + at) : splat(1);
    if (rule->on_sphere) radius *= root((float)rule->dim / (a * a + b * b + outside));

    const double *overlap = block->overlap + lane;
    float rounded[LANES], complement[LANES];
#pragma omp simd
    for (int i = 0; i < LANES; i++) {
        rounded[i] = (float)overlap[i];
        complement[i] = (float)((1 - overlap[i]) * (1 + overlap[i]));
    }
    step->overlap = load(rounded);
    step->complement = root(magnitude(load(complement)));
    if (rule->stretch > 0) {
        const Floats extra = rule->stretch * (step->overlap * a + step->complement * b);
        a += extra * step->overlap;
        b += extra * step->complement;
    }
    step->along = a * radius;
    step->across = b * radius;
    step->tangent_energy = (b * b + outside) * (radius * radius);
    step->label = block->label_noise ? load(block->label_noise + at) : splat(0);
    if (!is_batched) return;
    step->third = third * radius;
    step->rest = rest * (radius * radius);
}

INLINE void measure(const SgdRule *rule, ReducedBlock *block, int lane, const Step *step) {
    memcpy(block->measured + lane, block->overlap + lane, LANES * sizeof *block->overlap);
    track_recovery(rule, &block->hits, lane, step->overlap);
}

INLINE void take_label(const SgdRule *rule, Step *step) {
    const Floats index = step->overlap * step->along + step->complement * step->across;
    step->label += link_lanes(rule->teacher, index, false).value;
}

INLINE Floats coefficient(const SgdRule *rule, Floats size, const Step *step) {
    const Floats a = step->along, index = rule->look_ahead > 0 ? step->ahead : a;
    return bounded(rule, gradient(rule, size, index, step->label, step->tangent_energy), a,
                   a * a + step->tangent_energy);
}

INLINE void choose_move(Floats c, Step *step) {
    step->move = c * (step->complement * step->across);
    step->growth = minimum(splat(1e37f), c * c * step->tangent_energy);
}

/* Adds a sample to its batch, and gives the batch's move so far. */
INLINE void add_to_batch(ReducedBlock *block, int lane, bool is_first, Floats c, Step *step) {
    const Floats none = {0},
                 across = (is_first ? none : load(block->sum_across + lane)) + c * step->across,
                 along_sum = (is_first ? none : load(block->sum_outside + lane)) + c * step->third,
                 outside = minimum(splat(1e37f), along_sum * along_sum + c * c * step->rest);
    store(block->sum_across + lane, across);
    store(block->sum_outside + lane, root(outside));
    step->move = step->complement * across;
    step->growth = across * across + outside;
}

/* A root in double is slow, and one Newton step from float32's is good to 1e-13. */
INLINE void advance(double *overlap, const Step *step) {
    float moves[LANES], growths[LANES], shrinks[LANES];
    store(moves, step->move);
    store(growths, step->growth);
    store(shrinks, step->shrink);
#pragma omp simd
    for (int i = 0; i < LANES; i++) {
        const double shrink = shrinks[i], energy = 1.0 + growths[i];
        overlap[i] = (overlap[i] - moves[i]) * shrink * (1.5 - 0.5 * energy * shrink * shrink);
    }
}

enum { VECTORS = RNG_LANES / LANES };

/* A turn is one long chain of dependent operations, so all trials take each stage in turn. */
#define EACH_STEP(...)                                    \
    for (int i = 0; i < count * VECTORS; i++) {           \
        ReducedBlock *const block = blocks + i / VECTORS; \
        const int lane = i % VECTORS * LANES;             \
        Step *const step = steps + i;                     \
        (void)block, (void)lane;                          \
        __VA_ARGS__;                                      \
    }

INLINE void run(const SgdRule *rule, ReducedBlock *blocks, int count, const Turns *turns,
                const bool is_batched) {
    Step steps[REDUCED_BLOCKS_MAX * VECTORS];
    int64_t member = turns->member;
    for (int turn = 0; turn < turns->count; turn++) {
        const bool is_first = !is_batched || member == 0;
        member = next_member(rule, member);
        EACH_STEP(take_sample(rule, block, turn, lane, step, is_batched))
        EACH_STEP(take_label(rule, step); if (is_first) measure(rule, block, lane, step))
        if (rule->transform) EACH_STEP(step->label = transformed(rule, step->label))
        if (rule->look_ahead > 0)
            EACH_STEP(step->ahead =
                          looked_ahead(rule, step->along, step->label, step->tangent_energy))
        EACH_STEP({
            const Floats size = step_at(rule, turns, turn, load_ints(block->hits.weak + lane)),
                         c = coefficient(rule, size, step);
            if (is_batched)
                add_to_batch(block, lane, is_first, c * (1 / (float)rule->batch), step);
            else
                choose_move(c, step);
        })
        if (is_batched && member > 0) continue;
        EACH_STEP(step->shrink = 1.0f / root(1.0f + step->growth))
        EACH_STEP(advance(block->overlap + lane, step))
    }
}

void KERNEL(sgd_reduced)(const SgdRule *rule, ReducedBlock *blocks, int count, const Turns *turns) {
    for (int i = 0; i < count; i++)
        restart_counts(&blocks[i].hits);
    if (rule->batch > 1)
        run(rule, blocks, count, turns, true);
    else
        run(rule, blocks, count, turns, false);
}
