/* Online SGD with samples drawn on the fly. One loop over the coordinates applies the last step,
 * draws the next sample and takes every dot product, so each number is touched once a step.
 *
 * The stored iterate is never normalised in a pass of its own: its norm is measured in the sweep,
 * and divided out by the next update. */
#include "kernels/entries.h"
#include "kernels/sampler.h"
#include "kernels/sgd_step.h"

typedef struct {
    Floats iterate_energy, sample_energy, overlap, student_index, teacher_index;
} Sums;

/* iterate <- keep iterate - move sample; when compensated, `keep` holds its excess over 1. */
typedef struct {
    Floats keep, move;
} Update;

typedef struct {
    float *restrict iterate, *restrict sample, *restrict carry;
    const float *restrict truth;
} Coordinates;

INLINE void visit(Coordinates at, int64_t i, Floats fresh, Update update, Sums *sums,
                  const bool compensated) {
    Floats theta = load(at.iterate + i), truth = load(at.truth + i);
    if (compensated) {
        Floats change =
            load(at.carry + i) + update.keep * theta - update.move * load(at.sample + i);
        Floats moved = theta + change;
        store(at.carry + i, change - (moved - theta));
        theta = moved;
    } else {
        theta = update.keep * theta - update.move * load(at.sample + i);
    }
    store(at.iterate + i, theta);
    store(at.sample + i, fresh);
    sums->iterate_energy += theta * theta;
    sums->sample_energy += fresh * fresh;
    sums->overlap += theta * truth;
    sums->student_index += theta * fresh;
    sums->teacher_index += truth * fresh;
}

/* Sweeps the vectors that start at `lane`, and adds to `sums`. */
INLINE Sums sweep_lanes(const SgdRule *rule, SgdBlock *block, int lane, Update update, Sums sums,
                        const Draw draw, const bool compensated) {
    const Coordinates at = {block->iterate, block->sample, block->carry, block->truth};
    const int64_t gap = rule->along ? STREAM_LANES : LANES, per_pair = rule->along ? DRAW_BLOCK : 2;
    const int64_t whole_pairs = rule->along ? (rule->dim - 1) / DRAW_BLOCK : (rule->dim - 1) / 2;
    const int64_t rest = rule->dim - whole_pairs * per_pair;
    Sampler sampler = sampler_load(&block->streams, lane);
    int64_t i = lane;
    /* Drawing one pair ahead lets its long chain of dependent operations overlap the updates. */
    Pair fresh = draw_pair(&sampler, draw);
    for (int64_t pair = 0; pair < whole_pairs; pair++, i += 2 * gap) {
        Pair next = draw_pair(&sampler, draw);
        visit(at, i, fresh.first, update, &sums, compensated);
        visit(at, i + gap, fresh.second, update, &sums, compensated);
        fresh = next;
    }
    Ints first_inside = first_lanes(rule->along ? rest - lane : LANES);
    Ints second_inside = first_lanes(rule->along ? rest - lane - STREAM_LANES : (rest - 1) * LANES);
    visit(at, i, only(first_inside, fresh.first), update, &sums, compensated);
    visit(at, i + gap, only(second_inside, fresh.second), update, &sums, compensated);
    sampler_store(&sampler, &block->streams, lane);
    return sums;
}

INLINE Sums sweep(const SgdRule *rule, SgdBlock *block, Update update, const Draw draw,
                  const bool compensated) {
    Sums sums = {{0}, {0}, {0}, {0}, {0}};
    for (int lane = 0; lane < (rule->along ? STREAM_LANES : LANES); lane += LANES)
        sums = sweep_lanes(rule, block, lane, update, sums, draw, compensated);
    if (!rule->along) return sums;
    return (Sums){splat(total(sums.iterate_energy)), splat(total(sums.sample_energy)),
                  splat(total(sums.overlap)), splat(total(sums.student_index)),
                  splat(total(sums.teacher_index))};
}

INLINE Floats per_trial(const SgdRule *rule, const float *values, int64_t sweep_number) {
    return rule->along ? splat(values[sweep_number]) : load(values + sweep_number * LANES);
}

INLINE Update next_update(const SgdRule *rule, SgdBlock *block, Sums sums, int sweep_number,
                          const bool compensated) {
    Floats inverse_norm = 1.0f / root(sums.iterate_energy), overlap = sums.overlap * inverse_norm;
    store(block->overlap, overlap);
    Ints weak = track_recovery(&block->milestones, 0, overlap);

    Floats radius = block->radii ? per_trial(rule, block->radii, sweep_number) : splat(1);
    if (rule->on_sphere) radius *= root((float)rule->dim / sums.sample_energy);
    Floats a = sums.student_index * radius * inverse_norm;
    Floats label = link_lanes(rule->teacher, sums.teacher_index * radius, false).value;
    if (block->label_noise) label += per_trial(rule, block->label_noise, sweep_number);
    Floats c = step_size(rule, weak, a, label, sums.sample_energy * radius * radius);
    Floats keep = c * a * inverse_norm + (compensated ? inverse_norm - 1.0f : inverse_norm);
    return (Update){keep, c * radius};
}

INLINE void run(const SgdRule *rule, SgdBlock *block, int sweeps, const Draw draw,
                const bool compensated) {
    Update update = {load(block->keep), load(block->move)};
    for (int i = 0; i < sweeps; i++)
        update =
            next_update(rule, block, sweep(rule, block, update, draw, compensated), i, compensated);
    store(block->keep, update.keep);
    store(block->move, update.move);
}

void KERNEL(sgd_sweeps)(const SgdRule *rule, SgdBlock *block, int sweeps) {
    restart_counts(&block->milestones);
    if (rule->compensated)
        run(rule, block, sweeps, rule->draw, true);
    else if (rule->draw == DRAW_NORMAL)
        run(rule, block, sweeps, DRAW_NORMAL, false);
    else if (rule->draw == DRAW_UNIFORM)
        run(rule, block, sweeps, DRAW_UNIFORM, false);
    else if (rule->draw == DRAW_SIGN)
        run(rule, block, sweeps, DRAW_SIGN, false);
    else
        run(rule, block, sweeps, DRAW_LAPLACE, false);
}
