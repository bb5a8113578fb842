/* SGD for a two-layer student. A sample is z along the teacher's directions, and gives the units'
 * rests the inputs u. With c_j the step times g_j, the overlaps M and the rests' Gram matrix P obey
 *
 *   M -= c z';  P += E c c' - c u' - u c'
 *
 * where E is the sample's energy outside the teacher's directions. */
#include "kernels/entries.h"
#include "kernels/link_lanes.h"

/* One vector of trials, partway through a step. */
typedef struct {
    Floats indices[LINK_INPUTS_MAX], rests[HIDDEN_MAX], moves[HIDDEN_MAX], energy, error;
    Dual fits[HIDDEN_MAX];
} Step;

INLINE Floats value_of(const Compensated *number, int lane) {
    return load(number->value + lane);
}

INLINE void add_to(Compensated *number, int lane, Floats change) {
    const Floats before = load(number->value + lane);
    change += load(number->carry + lane);
    const Floats after = before + change;
    store(number->value + lane, after);
    store(number->carry + lane, change - (after - before));
}

/* `normals` are this step's, and the label's noise is in row `noise_row` of them. */
INLINE void take_label(const TwoLayerRule *rule, const float *normals, int64_t noise_row,
                       Step *step) {
    for (int64_t r = 0; r < rule->indices; r++)
        step->indices[r] = load(normals + r * RNG_LANES);
    step->error = -interpret(rule->teacher, step->indices, false).value;
    if (rule->label_noise > 0)
        step->error -= rule->label_noise * load(normals + noise_row * RNG_LANES);
}

INLINE void predict(const TwoLayerRule *rule, const TwoLayerBlock *block, int lane, Step *step) {
    for (int j = 0; j < rule->units; j++) {
        Floats input = step->rests[j];
        for (int r = 0; r < rule->indices; r++)
            input += value_of(&block->overlaps[j][r], lane) * step->indices[r];
        step->fits[j] = interpret(rule->activation, &input, true);
        step->error += value_of(&block->outputs[j], lane) * step->fits[j].value;
    }
}

/* Updates all but the rests. */
INLINE void learn(const TwoLayerRule *rule, TwoLayerBlock *block, int lane, Step *step) {
    const Floats twice = 2.0f * step->error;
    for (int j = 0; j < rule->units; j++) {
        const Floats c = step->moves[j] =
            rule->step * twice * value_of(&block->outputs[j], lane) * step->fits[j].slope;
        for (int r = 0; r < rule->indices; r++)
            add_to(&block->overlaps[j][r], lane, -c * step->indices[r]);
        if (rule->output_step > 0)
            add_to(&block->outputs[j], lane, -rule->output_step * twice * step->fits[j].value);
    }
}

/* u = chol(P) xi. Once a rest lies in the span of the earlier ones, to rounding, its column of the
 * factor is zero. */
INLINE void draw_rests(const TwoLayerRule *rule, const TwoLayerBlock *block, int lane,
                       const float *normals, Step *step) {
    Floats factor[HIDDEN_MAX][HIDDEN_MAX], inverses[HIDDEN_MAX];
    for (int64_t i = 0; i < rule->units; i++) {
        const Floats whole = value_of(&block->gram[i][i], lane), xi = load(normals + i * RNG_LANES);
        Floats left = whole, rest = {0};
        for (int64_t j = 0; j < i; j++) {
            Floats entry = value_of(&block->gram[i][j], lane);
            for (int64_t k = 0; k < j; k++)
                entry -= factor[i][k] * factor[j][k];
            entry = factor[i][j] = entry * inverses[j];
            left -= entry * entry;
            rest += entry * load(normals + j * RNG_LANES);
        }
        const Ints is_new = left > 1e-6f * magnitude(whole) + 1e-30f;
        const Floats pivot = only(is_new, root(magnitude(left)));
        if (i + 1 < rule->units) inverses[i] = only(is_new, 1.0f / pivot);
        step->rests[i] = rest + pivot * xi;
        step->energy += xi * xi;
    }
}

INLINE void update_gram(const TwoLayerRule *rule, TwoLayerBlock *block, int lane,
                        const Step *step) {
    for (int i = 0; i < rule->units; i++) {
        const Floats c = step->moves[i], after = step->energy * c - step->rests[i];
        for (int j = 0; j <= i; j++)
            add_to(&block->gram[i][j], lane, after * step->moves[j] - c * step->rests[j]);
    }
}

/* A step is one long chain of dependent operations, so all trials take each stage in turn. */
void KERNEL(two_layer_reduced)(const TwoLayerRule *rule, TwoLayerBlock *blocks, int count,
                               int steps) {
    enum { VECTORS = RNG_LANES / LANES };
    const int64_t drawn = rule->indices + rule->units, rows = drawn + (rule->label_noise > 0);
    Step states[TWO_LAYER_BLOCKS_MAX * VECTORS];
    for (int64_t t = 0; t < steps; t++) {
        for (int i = 0; i < count * VECTORS; i++) {
            const TwoLayerBlock *block = blocks + i / VECTORS;
            const int lane = i % VECTORS * LANES;
            const float *normals = block->normals + t * rows * RNG_LANES + lane;
            states[i].energy = load(block->energies + t * RNG_LANES + lane);
            draw_rests(rule, block, lane, normals + (int64_t)rule->indices * RNG_LANES, states + i);
            take_label(rule, normals, drawn, states + i);
        }
        for (int i = 0; i < count * VECTORS; i++)
            predict(rule, blocks + i / VECTORS, i % VECTORS * LANES, states + i);
        for (int i = 0; i < count * VECTORS; i++) {
            learn(rule, blocks + i / VECTORS, i % VECTORS * LANES, states + i);
            update_gram(rule, blocks + i / VECTORS, i % VECTORS * LANES, states + i);
        }
    }
}

/* Applies a unit's pending move on an even count of coordinates, and returns its product with the
 * fresh sample there. */
INLINE Floats update_piece(float *restrict rest, const float *sample, const float *fresh,
                           int64_t count, Floats move) {
    Floats sums[2] = {{0}, {0}};
    for (int64_t at = 0; at < count * RNG_LANES; at += DRAW_BLOCK)
        for (int64_t half = 0; half < 2; half++) {
            const int64_t i = at + half * RNG_LANES;
            const Floats moved = load(rest + i) - move * load(sample + i);
            store(rest + i, moved);
            sums[half] += moved * load(fresh + i);
        }
    return sums[0] + sums[1];
}

static void update_rests(const TwoLayerRule *rule, TwoLayerBlock *block,
                         float (*inputs)[RNG_LANES]) {
    const int64_t used = rule->dim - rule->indices, length = used + used % 2;
    for (int64_t first = 0; first < length; first += TWO_LAYER_PIECE) {
        const int64_t count = length - first < TWO_LAYER_PIECE ? length - first : TWO_LAYER_PIECE,
                      at = first * RNG_LANES;
        KERNEL(draw)(&block->rngs, DRAW_NORMAL, block->fresh, count * RNG_LANES);
        if (first + count > used)
            memset(block->fresh + (count - 1) * RNG_LANES, 0, RNG_LANES * sizeof(float));
        for (int64_t j = 0; j < rule->units; j++)
            for (int lane = 0; lane < RNG_LANES; lane += LANES)
                store(inputs[j] + lane,
                      load(inputs[j] + lane) +
                          update_piece(block->rests + j * length * RNG_LANES + at + lane,
                                       block->sample + at + lane, block->fresh + lane, count,
                                       load(block->moves[j] + lane)));
        memcpy(block->sample + at, block->fresh, (size_t)count * RNG_LANES * sizeof(float));
    }
}

void KERNEL(two_layer_full)(const TwoLayerRule *rule, TwoLayerBlock *block, int steps) {
    const int64_t rows = rule->indices + (rule->label_noise > 0);
    for (int64_t t = 0; t < steps; t++) {
        float inputs[HIDDEN_MAX][RNG_LANES];
        memset(inputs, 0, (size_t)rule->units * sizeof *inputs);
        update_rests(rule, block, inputs);
        for (int lane = 0; lane < RNG_LANES; lane += LANES) {
            Step step;
            for (int j = 0; j < rule->units; j++)
                step.rests[j] = load(inputs[j] + lane);
            take_label(rule, block->normals + t * rows * RNG_LANES + lane, rule->indices, &step);
            predict(rule, block, lane, &step);
            learn(rule, block, lane, &step);
            for (int j = 0; j < rule->units; j++)
                store(block->moves[j] + lane, step.moves[j]);
        }
    }
}
