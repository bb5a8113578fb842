#include "two_layer/engine.h"

#include "random/rng.h"

/* Draws come in whole chunks of steps, so that recording a run does not change it. */
enum { CHUNK = 32, CHUNK_DRAWS = CHUNK * RNG_LANES, ROWS_MAX = LINK_INPUTS_MAX + HIDDEN_MAX + 1 };

/* Progress is reported after so many steps, times the coordinates that each visits. */
enum { REPORT_INTERVAL = 1 << 12 };

typedef struct {
    LaneRngs rngs;
    Rng retries[RNG_LANES];
    _Alignas(64) float normals[ROWS_MAX * CHUNK_DRAWS], energies[CHUNK_DRAWS],
        trials[2 * CHUNK_DRAWS];
} Draws;

struct Trainer {
    TwoLayerBlock blocks[TWO_LAYER_BLOCKS_MAX];
    Draws draws[TWO_LAYER_BLOCKS_MAX];
    const TwoLayer *model;
    bool is_full;
    int count, used;      /* blocks, and steps taken from the present draws */
    int64_t rows;         /* of normals, in a step */
    int64_t rest, length; /* the coordinates outside the teacher's directions, and with padding */
};

Trainer *trainer_create(const TwoLayer *model, bool is_full, int blocks) {
    Arena *arena = model->job->scratch;
    const TwoLayerRule *rule = &model->rule;
    Trainer *t = NEW(arena, Trainer, 1);
    if (!t) return NULL;
    t->model = model;
    t->is_full = is_full;
    t->count = blocks;
    t->rows = rule->indices + (is_full ? 0 : rule->units) + (rule->label_noise > 0);
    t->rest = rule->dim - rule->indices;
    t->length = round_up(t->rest, 2);
    for (int i = 0; is_full && i < blocks; i++) {
        t->blocks[i].rests = NEW(arena, float, rule->units * t->length * RNG_LANES);
        t->blocks[i].sample = NEW(arena, float, t->length *RNG_LANES);
        t->blocks[i].fresh = NEW(arena, float, (int64_t)TWO_LAYER_PIECE *RNG_LANES);
    }
    return t;
}

/* Gaussian inputs look alike in every direction, so any orthogonal rests will do. These are cosine
 * waves, whose entries are all small, and so lose little of a step to rounding. */
static void begin_rests(const Trainer *t, TwoLayerBlock *block) {
    const double n = (double)t->rest;
    for (int64_t j = 0; j < t->model->rule.units; j++)
        for (int64_t i = 0; i < t->rest; i++) {
            const double entry = t->model->start_norm * sqrt((j ? 2 : 1) / n) *
                                 cos(M_PI * (double)j * ((double)i + 0.5) / n);
            for (int lane = 0; lane < RNG_LANES; lane++)
                block->rests[(j * t->length + i) * RNG_LANES + lane] = (float)entry;
        }
    ZERO(block->sample, t->length * RNG_LANES);
}

static void set(Compensated *number, int lane, double value) {
    number->value[lane] = (float)value;
    number->carry[lane] = (float)(value - number->value[lane]);
}

static double get(const Compensated *number, int lane) {
    return (double)number->value[lane] + number->carry[lane];
}

static void begin_lane(const Trainer *t, TwoLayerBlock *block, Draws *draws, int lane,
                       int64_t trial) {
    const uint64_t seed = t->model->job->seed, number = (uint64_t)trial;
    const Student start = start_of_trial(t->model, trial);
    lanes_rekey(&draws->rngs, lane, (RngKey){seed, PURPOSE_LATENTS, number});
    lanes_rekey(&block->rngs, lane, (RngKey){seed, PURPOSE_INPUTS, number});
    draws->retries[lane] = rng_open((RngKey){seed, PURPOSE_RADII, number});
    for (int j = 0; j < t->model->rule.units; j++) {
        block->moves[j][lane] = 0;
        set(&block->outputs[j], lane, start.outputs[j]);
        for (int r = 0; r < t->model->rule.indices; r++)
            set(&block->overlaps[j][r], lane, start.overlaps[j][r]);
        for (int i = 0; i <= j; i++)
            set(&block->gram[j][i], lane, start.gram[j][i]);
    }
}

void trainer_begin(Trainer *trainer, int64_t first_trial) {
    trainer->used = CHUNK;
    for (int64_t i = 0; i < trainer->count; i++) {
        for (int lane = 0; lane < RNG_LANES; lane++)
            begin_lane(trainer, &trainer->blocks[i], &trainer->draws[i], lane,
                       first_trial + i * RNG_LANES + lane);
        if (trainer->is_full) begin_rests(trainer, &trainer->blocks[i]);
    }
}

static void take_steps(Trainer *t, int steps) {
    const TwoLayerRule *rule = &t->model->rule;
    for (int i = 0; i < t->count; i++) {
        Draws *draws = &t->draws[i];
        if (t->used == 0)
            kernels()->draw(&draws->rngs, DRAW_NORMAL, draws->normals, t->rows * CHUNK_DRAWS);
        if (t->used == 0 && !t->is_full)
            lanes_chi_squared(&draws->rngs, draws->retries, (double)(t->rest - rule->units),
                              draws->trials, draws->energies, CHUNK_DRAWS);
        t->blocks[i].normals = draws->normals + t->used * t->rows * RNG_LANES;
        t->blocks[i].energies = draws->energies + (int64_t)t->used * RNG_LANES;
        if (t->is_full) kernels()->two_layer_full(rule, &t->blocks[i], steps);
    }
    if (!t->is_full) kernels()->two_layer_reduced(rule, t->blocks, t->count, steps);
    t->used += steps;
}

planted_status trainer_advance(Trainer *trainer, int64_t steps, Worker *worker, double work) {
    for (int64_t unreported = 0; steps > 0;) {
        trainer->used %= CHUNK;
        const int count = (int)smaller(steps, CHUNK - trainer->used);
        take_steps(trainer, count);
        steps -= count;
        unreported += count;
        if (steps > 0 && unreported * (trainer->is_full ? trainer->rest : 1) < REPORT_INTERVAL)
            continue;
        TRY(worker_advance(worker, work * (double)unreported));
        unreported = 0;
    }
    return PLANTED_OK;
}

/* With the moves that the next step will apply. */
static double product_of_rests(const Trainer *t, const TwoLayerBlock *block, int lane, int64_t i,
                               int64_t j) {
    const float *left = block->rests + i * t->length * RNG_LANES,
                *right = block->rests + j * t->length * RNG_LANES;
    double sum = 0;
    for (int64_t at = lane; at < t->rest * RNG_LANES; at += RNG_LANES)
        sum += (double)(left[at] - block->moves[i][lane] * block->sample[at]) *
               (right[at] - block->moves[j][lane] * block->sample[at]);
    return sum;
}

Student trainer_read(const Trainer *trainer, int64_t trial_in_blocks) {
    const TwoLayerBlock *block = &trainer->blocks[trial_in_blocks / RNG_LANES];
    const int lane = (int)(trial_in_blocks % RNG_LANES);
    Student student = {.outputs = {0}};
    for (int j = 0; j < trainer->model->rule.units; j++) {
        student.outputs[j] = get(&block->outputs[j], lane);
        for (int r = 0; r < trainer->model->rule.indices; r++)
            student.overlaps[j][r] = get(&block->overlaps[j][r], lane);
        for (int i = 0; i <= j; i++)
            student.gram[j][i] = trainer->is_full ? product_of_rests(trainer, block, lane, j, i)
                                                  : get(&block->gram[j][i], lane);
    }
    return student;
}
