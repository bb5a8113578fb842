/* The chain that the overlap m follows by itself under a spherically symmetric law. A sample enters
 * only through a along theta, b along the rest of theta*, and the energy q of all else:
 *
 *   o = sqrt(1 - m^2);  y = phi(m a + o b);  m <- (m - c o b) / sqrt(1 + c^2 (b^2 + q))
 *
 * The overlap and its update are in double, because a step can be far below float32's rounding. */
#include "kernels/entries.h"
#include "kernels/sgd_step.h"

INLINE void step_lanes(const SgdRule *rule, ReducedBlock *block, int64_t sweep, int lane) {
    const int64_t at = sweep * STREAM_LANES + lane;
    const float *normals = block->normals + sweep * DRAW_BLOCK + lane;
    Floats a = load(normals), b = load(normals + STREAM_LANES), rest = load(block->rests + at);
    Floats radius = block->radii ? load(block->radii + at) : splat(1);
    if (rule->on_sphere) radius *= root((float)rule->dim / (a * a + b * b + rest));
    a *= radius;
    b *= radius;
    const Floats tangent_energy = b * b + rest * radius * radius;

    double *overlap = block->overlap + lane, across[LANES];
    float rounded[LANES], index[LANES], sizes[LANES], bs[LANES], energies[LANES];
    store(index, a);
    store(bs, b);
    store(energies, tangent_energy);
    memcpy(block->measured + lane, overlap, sizeof across);
#pragma omp simd
    for (int i = 0; i < LANES; i++) {
        across[i] = sqrt(fabs((1 - overlap[i]) * (1 + overlap[i])));
        rounded[i] = (float)overlap[i];
        index[i] = (float)(overlap[i] * index[i] + across[i] * bs[i]);
    }
    Floats label = link_lanes(rule->teacher, load(index), false).value;
    if (block->label_noise) label += load(block->label_noise + at);
    store(sizes, step_size(rule, track_recovery(&block->milestones, lane, load(rounded)), a, label,
                           a * a + tangent_energy));
#pragma omp simd
    for (int i = 0; i < LANES; i++) {
        const double c = sizes[i];
        overlap[i] = (overlap[i] - c * across[i] * bs[i]) / sqrt(1 + c * c * energies[i]);
    }
}

void KERNEL(sgd_reduced)(const SgdRule *rule, ReducedBlock *blocks, int count, int sweeps) {
    for (int i = 0; i < count; i++)
        restart_counts(&blocks[i].milestones);
    /* A step is one long chain of dependent operations, so independent blocks take turns. */
    for (int sweep = 0; sweep < sweeps; sweep++)
        for (ReducedBlock *block = blocks; block < blocks + count; block++)
            for (int lane = 0; lane < STREAM_LANES; lane += LANES)
                step_lanes(rule, block, sweep, lane);
}
