/* Online SGD with samples drawn on the fly. One loop over the coordinates applies the last step,
 * draws the next sample and takes every dot product, so each number is touched once a step.
 *
 * The stored iterate is never normalised in a pass of its own: its norm is measured in the
 * iteration, and divided out by the next update. */
#include "kernels/entries.h"
#include "kernels/sampler.h"
#include "kernels/sgd_step.h"

typedef struct {
    Floats iterate_energy, sample_energy, overlap, student_index, teacher_index;
} Sums;

/* Adding to a negative zero needs no instruction. */
INLINE Sums no_sums(void) {
    const Floats none = splat(-0.0f);
    return (Sums){none, none, none, none, none};
}

INLINE Sums sum_of(Sums a, Sums b) {
    return (Sums){a.iterate_energy + b.iterate_energy, a.sample_energy + b.sample_energy,
                  a.overlap + b.overlap, a.student_index + b.student_index,
                  a.teacher_index + b.teacher_index};
}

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

static void begin_drawing(const SgdRule *rule, SgdBlock *block) {
    for (int lane = 0; lane < (rule->along ? RNG_LANES : LANES); lane += LANES) {
        Sampler sampler = sampler_load(&block->rngs, lane);
        ((Pipeline *)block->pipeline)[lane / LANES] = pipeline_fill(&sampler, rule->draw);
        sampler_store(&sampler, &block->rngs, lane);
    }
    block->has_drawn = true;
}

/* Updates the vectors that start at `lane`, and adds to `sums`. */
INLINE Sums update_lanes(const SgdRule *rule, SgdBlock *block, int lane, Update update, Sums sums,
                         const Draw draw, const bool compensated) {
    const Coordinates at = {block->iterate, block->sample, block->carry, block->truth};
    const int64_t gap = rule->along ? RNG_LANES : LANES, per_pair = rule->along ? DRAW_BLOCK : 2;
    const int64_t whole_pairs = rule->along ? (rule->dim - 1) / DRAW_BLOCK : (rule->dim - 1) / 2;
    const int64_t rest = rule->dim - whole_pairs * per_pair;
    Sampler sampler = sampler_load(&block->rngs, lane);
    int64_t i = lane;
    Pipeline *kept = (Pipeline *)block->pipeline + lane / LANES, pipeline = *kept;
    for (int64_t pair = 0; pair < whole_pairs; pair++, i += 2 * gap) {
        const Pair fresh = pipeline_next(&pipeline, &sampler, draw);
        /* With sixteen registers some sums live in memory, where each should change once a turn. */
        Sums part = REGISTERS == 16 ? no_sums() : sums;
        visit(at, i, fresh.first, update, &part, compensated);
        visit(at, i + gap, fresh.second, update, &part, compensated);
        sums = REGISTERS == 16 ? sum_of(sums, part) : part;
    }
    const Pair fresh = pipeline_next(&pipeline, &sampler, draw);
    if (pipeline_stages(draw) > 1) *kept = pipeline;
    if (pipeline_stages(draw) == 1) kept->ready = pipeline.ready;
    Ints first_inside = first_lanes(rule->along ? rest - lane : LANES);
    Ints second_inside = first_lanes(rule->along ? rest - lane - RNG_LANES : (rest - 1) * LANES);
    visit(at, i, only(first_inside, fresh.first), update, &sums, compensated);
    visit(at, i + gap, only(second_inside, fresh.second), update, &sums, compensated);
    sampler_store(&sampler, &block->rngs, lane);
    return sums;
}

INLINE Sums update_block(const SgdRule *rule, SgdBlock *block, Update update, const Draw draw,
                         const bool compensated) {
    Sums sums = no_sums();
    for (int lane = 0; lane < (rule->along ? RNG_LANES : LANES); lane += LANES)
        sums = update_lanes(rule, block, lane, update, sums, draw, compensated);
    if (!rule->along) return sums;
    return (Sums){splat(total(sums.iterate_energy)), splat(total(sums.sample_energy)),
                  splat(total(sums.overlap)), splat(total(sums.student_index)),
                  splat(total(sums.teacher_index))};
}

INLINE Floats per_trial(const SgdRule *rule, const float *values, int64_t iteration) {
    return rule->along ? splat(values[iteration]) : load(values + iteration * LANES);
}

INLINE Update next_update(const SgdRule *rule, SgdBlock *block, Sums sums, int iteration,
                          const bool compensated) {
    Floats inverse_norm = 1.0f / root(sums.iterate_energy), overlap = sums.overlap * inverse_norm;
    store(block->overlap, overlap);
    Ints weak = track_recovery(&block->hits, 0, overlap);

    Floats radius = block->radii ? per_trial(rule, block->radii, iteration) : splat(1);
    if (rule->on_sphere) radius *= root((float)rule->dim / sums.sample_energy);
    Floats a = sums.student_index * radius * inverse_norm;
    Floats label = link_lanes(rule->teacher, sums.teacher_index * radius, false).value;
    if (block->label_noise) label += per_trial(rule, block->label_noise, iteration);
    Floats c = step_size(rule, weak, a, label, sums.sample_energy * radius * radius);
    Floats keep = c * a * inverse_norm + (compensated ? inverse_norm - 1.0f : inverse_norm);
    return (Update){keep, c * radius};
}

typedef struct {
    const SgdRule *rule;
    SgdBlock *first, *end;
    int iterations;
} Work;

/* Blocks take turns, so that one is updated while another waits for its link. A sample's length
 * matters only to a sphere or a clip, and dropping it lets the compiler drop its sum. */
INLINE void run(Work work, const Draw draw, const bool compensated, const bool needs_length) {
    for (int i = 0; i < work.iterations; i++)
        for (SgdBlock *block = work.first; block < work.end; block++) {
            Update update = {load(block->keep), load(block->move)};
            Sums sums = update_block(work.rule, block, update, draw, compensated);
            if (!needs_length) sums.sample_energy = splat(0);
            update = next_update(work.rule, block, sums, i, compensated);
            store(block->keep, update.keep);
            store(block->move, update.move);
        }
}

INLINE void run_law(Work work, const bool needs_length) {
    if (work.rule->draw == DRAW_NORMAL)
        run(work, DRAW_NORMAL, false, needs_length);
    else if (work.rule->draw == DRAW_UNIFORM)
        run(work, DRAW_UNIFORM, false, needs_length);
    else if (work.rule->draw == DRAW_SIGN)
        run(work, DRAW_SIGN, false, needs_length);
    else
        run(work, DRAW_LAPLACE, false, needs_length);
}

void KERNEL(sgd_full)(const SgdRule *rule, SgdBlock *blocks, int count, int iterations) {
    const Work work = {rule, blocks, blocks + count, iterations};
    for (SgdBlock *block = blocks; block < work.end; block++) {
        restart_counts(&block->hits);
        if (!block->has_drawn) begin_drawing(rule, block);
    }
    if (rule->compensated)
        run(work, rule->draw, true, true);
    else if (rule->on_sphere || rule->clip > 0)
        run_law(work, true);
    else
        run_law(work, false);
}
