/* The chain that the overlap m follows by itself under a spherically symmetric law. A sample enters
 * only through a along theta, b along the rest of theta*, and the energy q of all else:
 *
 *   o = sqrt(1 - m^2);  y = phi(m a + o b);  m <- (m - c o b) / sqrt(1 + c^2 (b^2 + q))
 *
 * The overlap and its update are in double, because a step can be far below float32's rounding. */
#include "kernels/entries.h"
#include "kernels/sgd_step.h"

/* One vector of trials, partway through a step. */
typedef struct {
    Floats overlap, along, across, tangent_energy, label, move, growth, shrink;
} Step;

INLINE void take_sample(const SgdRule *rule, ReducedBlock *block, int64_t iteration, int lane,
                        Step *step) {
    const int64_t at = iteration * RNG_LANES + lane;
    const float *normals = block->normals + iteration * DRAW_BLOCK + lane;
    const Floats a = load(normals), b = load(normals + RNG_LANES), rest = load(block->rests + at);
    Floats radius = block->radii ? load(block->radii + at) : splat(1);
    if (rule->on_sphere) radius *= root((float)rule->dim / (a * a + b * b + rest));

    const double *overlap = block->overlap + lane;
    float rounded[LANES], complement[LANES];
    memcpy(block->measured + lane, overlap, LANES * sizeof *overlap);
#pragma omp simd
    for (int i = 0; i < LANES; i++) {
        rounded[i] = (float)overlap[i];
        complement[i] = (float)((1 - overlap[i]) * (1 + overlap[i]));
    }
    step->overlap = load(rounded);
    step->along = a * radius;
    step->across = root(magnitude(load(complement))) * (b * radius);
    step->tangent_energy = (b * b + rest) * (radius * radius);
    step->label = block->label_noise ? load(block->label_noise + at) : splat(0);
}

INLINE void choose_move(const SgdRule *rule, ReducedBlock *block, int lane, Step *step) {
    const Floats a = step->along;
    const Floats label =
        step->label + link_lanes(rule->teacher, step->overlap * a + step->across, false).value;
    const Ints weak = track_recovery(&block->hits, lane, step->overlap);
    const Floats c = step_size(rule, weak, a, label, a * a + step->tangent_energy);
    step->move = c * step->across;
    step->growth = minimum(splat(1e37f), c * c * step->tangent_energy);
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

/* A step is one long chain of dependent operations, so all trials take each stage in turn. */
void KERNEL(sgd_reduced)(const SgdRule *rule, ReducedBlock *blocks, int count, int iterations) {
    enum { VECTORS = RNG_LANES / LANES };
    Step steps[REDUCED_BLOCKS_MAX * VECTORS];
    for (int i = 0; i < count; i++)
        restart_counts(&blocks[i].hits);
    for (int iteration = 0; iteration < iterations; iteration++) {
        for (int i = 0; i < count * VECTORS; i++)
            take_sample(rule, blocks + i / VECTORS, iteration, i % VECTORS * LANES, steps + i);
        for (int i = 0; i < count * VECTORS; i++)
            choose_move(rule, blocks + i / VECTORS, i % VECTORS * LANES, steps + i);
        for (int i = 0; i < count * VECTORS; i++)
            steps[i].shrink = 1.0f / root(1.0f + steps[i].growth);
        for (int i = 0; i < count * VECTORS; i++)
            advance(blocks[i / VECTORS].overlap + i % VECTORS * LANES, steps + i);
    }
}
