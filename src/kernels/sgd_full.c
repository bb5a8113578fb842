/* Online SGD on every coordinate. One loop over the coordinates applies the last step, takes the
 * next sample and every dot product, so each number is touched once a step. `run_general` serves
 * any rule and any samples; the other runs are its fast paths.
 *
 * The stored iterate is never normalised in a pass of its own: its norm is measured in the loop,
 * and divided out by the next update. */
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

/* Within a batch the iterate stays, and the carry collects the moves. */
typedef enum { PLAIN, COMPENSATED, WITHIN_BATCH } Pass;

INLINE void visit(Coordinates at, int64_t i, Floats fresh, Update update, Sums *sums,
                  const Pass pass) {
    Floats theta = load(at.iterate + i), truth = load(at.truth + i);
    if (pass == WITHIN_BATCH) {
        store(at.carry + i, load(at.carry + i) - update.move * load(at.sample + i));
    } else if (pass == COMPENSATED) {
        Floats change =
            load(at.carry + i) + update.keep * theta - update.move * load(at.sample + i);
        Floats moved = theta + change;
        store(at.carry + i, change - (moved - theta));
        theta = moved;
    } else {
        theta = update.keep * theta - update.move * load(at.sample + i);
    }
    store(at.sample + i, fresh);
    sums->sample_energy += fresh * fresh;
    sums->student_index += theta * fresh;
    sums->teacher_index += truth * fresh;
    if (pass == WITHIN_BATCH) return;
    store(at.iterate + i, theta);
    sums->iterate_energy += theta * theta;
    sums->overlap += theta * truth;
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
                         const Draw draw, const Pass pass) {
    const Coordinates at = {block->iterate, block->sample, block->carry, block->truth};
    const int64_t gap = rule->along ? RNG_LANES : LANES, per_pair = rule->along ? DRAW_BLOCK : 2;
    const int64_t whole_pairs = rule->along ? (rule->dim - 1) / DRAW_BLOCK : (rule->dim - 1) / 2;
    const int64_t rest = rule->dim - whole_pairs * per_pair;
    Sampler sampler = sampler_load(&block->rngs, lane);
    int64_t i = lane;
    Pipeline *kept = (Pipeline *)block->pipeline + lane / LANES, pipeline = *kept;
    const bool by_runs = draw == DRAW_NORMAL && pipeline_stages(draw) == 0;
    for (int64_t left = whole_pairs; by_runs && left > 0; left -= RUN_PAIRS) {
        const int64_t count = left < RUN_PAIRS ? left : RUN_PAIRS;
        Pair fresh[RUN_PAIRS];
        draw_normal_run(&sampler, count, fresh);
        for (int64_t k = 0; k < count; k++, i += 2 * gap) {
            visit(at, i, fresh[k].first, update, &sums, pass);
            visit(at, i + gap, fresh[k].second, update, &sums, pass);
        }
    }
    for (int64_t pair = 0; !by_runs && pair < whole_pairs; pair++, i += 2 * gap) {
        const Pair fresh = pipeline_next(&pipeline, &sampler, draw);
        /* With sixteen registers some sums live in memory, where each should change once a turn. */
        Sums part = REGISTERS == 16 ? no_sums() : sums;
        visit(at, i, fresh.first, update, &part, pass);
        visit(at, i + gap, fresh.second, update, &part, pass);
        sums = REGISTERS == 16 ? sum_of(sums, part) : part;
    }
    const Pair fresh = pipeline_next(&pipeline, &sampler, draw);
    if (pipeline_stages(draw)) *kept = pipeline;
    Ints first_inside = first_lanes(rule->along ? rest - lane : LANES);
    Ints second_inside = first_lanes(rule->along ? rest - lane - RNG_LANES : (rest - 1) * LANES);
    visit(at, i, only(first_inside, fresh.first), update, &sums, pass);
    visit(at, i + gap, only(second_inside, fresh.second), update, &sums, pass);
    sampler_store(&sampler, &block->rngs, lane);
    return sums;
}

INLINE Sums totalled(const SgdRule *rule, Sums sums) {
    if (!rule->along) return sums;
    return (Sums){splat(total(sums.iterate_energy)), splat(total(sums.sample_energy)),
                  splat(total(sums.overlap)), splat(total(sums.student_index)),
                  splat(total(sums.teacher_index))};
}

INLINE Sums update_block(const SgdRule *rule, SgdBlock *block, Update update, const Draw draw,
                         const Pass pass) {
    Sums sums = no_sums();
    for (int lane = 0; lane < (rule->along ? RNG_LANES : LANES); lane += LANES)
        sums = update_lanes(rule, block, lane, update, sums, draw, pass);
    return totalled(rule, sums);
}

INLINE Sums update_from_given(const SgdRule *rule, SgdBlock *block, int turn, Update update,
                              const Pass pass) {
    const Coordinates at = {block->iterate, block->sample, block->carry, block->truth};
    const int64_t size =
        (rule->dim + DRAW_BLOCK - 1) / DRAW_BLOCK * DRAW_BLOCK * (rule->along ? 1 : LANES);
    const float *given = block->given + turn * size;
    Sums sums = no_sums();
    for (int64_t i = 0; i < (rule->along ? size : rule->dim * LANES); i += LANES)
        visit(at, i, load(given + i), update, &sums, pass);
    return totalled(rule, sums);
}

INLINE Floats per_trial(const SgdRule *rule, const float *values, int64_t turn) {
    return rule->along ? splat(values[turn]) : load(values + turn * LANES);
}

typedef struct {
    const SgdRule *rule;
    SgdBlock *first, *end;
    const Turns *turns;
} Work;

INLINE void prepare_update(Work work, SgdBlock *block, Sums sums, int turn, const Pass pass) {
    const SgdRule *rule = work.rule;
    if (pass != WITHIN_BATCH) {
        store(block->inverse_norm, 1.0f / root(sums.iterate_energy));
        store(block->overlap, sums.overlap * load(block->inverse_norm));
        track_recovery(rule, &block->hits, 0, load(block->overlap));
    }
    const Floats inverse_norm = load(block->inverse_norm);
    Floats radius = block->radii ? per_trial(rule, block->radii, turn) : splat(1);
    if (rule->on_sphere) radius *= root((float)rule->dim / sums.sample_energy);
    const Floats a = sums.student_index * radius * inverse_norm,
                 energy = sums.sample_energy * radius * radius, tangent = energy - a * a;
    Floats label = link_lanes(rule->teacher, sums.teacher_index * radius, false).value;
    if (block->label_noise) label += per_trial(rule, block->label_noise, turn);
    label = transformed(rule, label);
    const Floats step = step_at(rule, work.turns, turn, load_ints(block->hits.weak));
    Floats c = gradient(rule, step, looked_ahead(rule, a, label, tangent), label, tangent);
    c = bounded(rule, c, a, energy);
    if (pass != PLAIN && rule->batch > 1) c *= 1 / (float)rule->batch;
    store(block->keep, c * a * inverse_norm + (pass == PLAIN         ? inverse_norm
                                               : pass == COMPENSATED ? inverse_norm - 1.0f
                                                                     : load(block->keep)));
    store(block->move, c * radius);
}

/* Blocks take turns, so that one is updated while another waits for its link. Few rules need a
 * sample's length, and dropping it lets the compiler drop its sum. */
INLINE void take_turn(Work work, int turn, const Draw draw, const bool is_given, const Pass pass,
                      const bool needs_length) {
    for (SgdBlock *block = work.first; block < work.end; block++) {
        const Update update = {load(block->keep), load(block->move)};
        Sums sums = is_given ? update_from_given(work.rule, block, turn, update, pass)
                             : update_block(work.rule, block, update, draw, pass);
        if (!needs_length) sums.sample_energy = splat(0);
        prepare_update(work, block, sums, turn, pass);
    }
}

INLINE void run_general(Work work, const Draw draw, const bool is_given) {
    int64_t member = work.turns->member;
    for (int turn = 0; turn < work.turns->count; turn++, member = next_member(work.rule, member))
        if (member == 0)
            take_turn(work, turn, draw, is_given, COMPENSATED, true);
        else
            take_turn(work, turn, draw, is_given, WITHIN_BATCH, true);
}

INLINE void run_plain(Work work, const Draw draw, const bool needs_length) {
    for (int turn = 0; turn < work.turns->count; turn++)
        take_turn(work, turn, draw, false, PLAIN, needs_length);
}

INLINE void run_law(Work work, const bool needs_length) {
    if (work.rule->draw == DRAW_NORMAL)
        run_plain(work, DRAW_NORMAL, needs_length);
    else if (work.rule->draw == DRAW_UNIFORM)
        run_plain(work, DRAW_UNIFORM, needs_length);
    else if (work.rule->draw == DRAW_SIGN)
        run_plain(work, DRAW_SIGN, needs_length);
    else
        run_plain(work, DRAW_LAPLACE, needs_length);
}

void KERNEL(sgd_full)(const SgdRule *rule, SgdBlock *blocks, int count, const Turns *turns) {
    const Work work = {rule, blocks, blocks + count, turns};
    for (SgdBlock *block = blocks; block < work.end; block++) {
        restart_counts(&block->hits);
        if (!block->has_drawn) begin_drawing(rule, block);
    }
    if (rule->compensated && rule->draw == DRAW_NORMAL && !blocks->given)
        run_general(work, DRAW_NORMAL, false);
    else if (rule->compensated)
        run_general(work, rule->draw, blocks->given);
    else if (rule->on_sphere || rule->clip > 0 || rule->look_ahead > 0 || rule->smoothing)
        run_law(work, true);
    else
        run_law(work, false);
}
