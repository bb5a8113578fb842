#include "spike/detection/surrogates.h"

#include "linalg/vectors.h"
#include "random/rng.h"
#include "special/tails.h"
#include "spike/data/shifts.h"
#include "spike/data/visit.h"

/* A unit's versions are itself and its surrogates. It is compared with their mean, so with v of
 * them a test keeps 1 - 1/v of its information: 97%, or 88% for large data, where time matters. A
 * lone unit needs many more, because its p-value cannot go below 1/v. */
enum { VERSIONS = 32, LONE_VERSIONS = 256, LARGE_VERSIONS = 8, LARGE_CELLS = 1 << 20 };

/* Blocks leave the smaller set at least this many units, which allow far more permutations than
 * there are replicates. With r times as many rows in the other set, a comparison has r/(r + 1) of
 * the information that it could have, so rows beyond the second ratio would add 3%. */
enum { SET_UNITS_MIN = 16, SET_RATIO_MAX = 32 };

/* An image's axis that is shorter than this holds channels, such as colours, and is not shifted. */
enum { SHIFTED_EXTENT_MIN = 8 };

/* A row's estimated level is noisy, so it is shrunk this far towards 1. That also bounds a weight
 * at 6.4 times the usual. The test is valid for any value; bench/spike_constants.py shows its
 * power. */
static const double level_shrinkage = 0.25;

Surrogates surrogates_for(Observation *o, Part part) {
    const SpikeTest null = o->samples.set_count > 1    ? TEST_BACKGROUND
                           : o->noise_model.stationary ? TEST_SHIFTS
                                                       : TEST_SHUFFLES;
    return (Surrogates){&o->samples, &o->noise_model, &o->noise_model.whitener, null, .part = part};
}

RowBlocks blocks_of(const Samples *s, int64_t least_rows, int64_t units_max) {
    const int64_t data_rows = s->sets[DATA].all_rows,
                  fewer = s->set_count > 1 ? smaller(data_rows, s->sets[BACKGROUND].all_rows)
                                           : data_rows;
    RowBlocks blocks = {.rows_each = least_rows};
    while (fewer > blocks.rows_each * larger(units_max, 2 * SET_UNITS_MIN))
        blocks.rows_each *= 2;
    for (int set = 0; set < s->set_count; set++)
        blocks.count[set] =
            divide_up(smaller(s->sets[set].all_rows, SET_RATIO_MAX * fewer), blocks.rows_each);
    return blocks;
}

typedef struct {
    const Surrogates *surrogates;
    PackedTemplates templates;
    Units *units;
    RowBlocks blocks;
    int64_t versions;
    bool shifts; /* with a background they serve too, to measure each row's own level */
    bool weighs_rows;
    const float *offsets[SETS_MAX]; /* if not NULL, added to each centred row */
    int set;
} Task;

/* The rows of one tile that count. */
typedef struct {
    int64_t count, units[VISIT_ROWS];
    Rng rng;
    float *rows, *moved, *noise, *reduced;
    float *products; /* versions x VISIT_ROWS x templates */
} Batch;

static int64_t batch_floats(const Task *task) {
    return (2 * VISIT_ROWS + 1) * task->templates.length + 1 +
           VISIT_ROWS * (task->templates.rank + task->versions * task->templates.count);
}

/* Weighs and whitens a row. Constant columns get noise, or their zeros would give a shift away. */
static void prepare_row(const Task *task, const Tile *tile, int64_t i, float *noise, float *white) {
    const Surrogates *s = task->surrogates;
    const Whitener *w = s->whitener;
    const int64_t n = w->length;
    const double weight = data_weight(tile->data, tile->first + i),
                 leverage = tile->data->centered
                                ? fmin(leverage_max, weight / (double)tile->data->kept_rows)
                                : 0;
    float *entries = tile->rows + i * n;
    if (task->offsets[task->set]) add_scaled_f32(entries, 1, task->offsets[task->set], n);
    scale_f32(entries,
              set_scale(s->samples, task->set) *
                  sqrt(weight / (s->null == TEST_BACKGROUND ? 1 - leverage : 1)),
              entries, n);
    if (s->replaced || (task->shifts && s->samples->active_count < n))
        draw_normals((RngKey){s->samples->job->seed, PURPOSE_SURROGATES,
                              (uint64_t)(SETS_MAX * (tile->number + i) + task->set)},
                     noise, n + 1);

    whiten(w, entries, white);
    for (int64_t j = 0; task->shifts && s->samples->active_count < n && j < n; j++)
        if (s->samples->active[j] == 0) white[j] = noise[j];
    if (s->replaced)
        add_scaled_f32(white, noise[n] - dot_f32(white, s->replaced, n), s->replaced, n);
    /* A row's weight was fitted with its set's other rows, which would break exchangeability.
     * Scaling the row by its own norm does not. */
    if (s->null == TEST_BACKGROUND && s->model->uneven_rows) {
        normalise_f32(white, n);
        scale_f32(white, sqrt((double)n), white, n);
    }
    if (s->null == TEST_SHUFFLES) tile_set_missing(tile, i, NAN, white);
}

static void shift_rows(const Shape *shape, int64_t n, Batch *batch) {
    for (int64_t i = 0; i < batch->count; i++) {
        int64_t steps[AXES_MAX] = {0};
        for (int axis = 0; axis < shape->axes; axis++)
            steps[axis] = shape->extent[axis] >= SHIFTED_EXTENT_MIN || shape->axes == 1
                              ? rng_below(&batch->rng, shape->extent[axis])
                              : 0;
        roll(shape, steps, batch->rows + i * n, batch->moved + i * n);
    }
}

/* Rotates each column's cells among the rows that have one, so missing cells stay where they are.
 * The result is stored by columns. */
static void shuffle_columns(int64_t n, bool observed, Batch *batch) {
    for (int64_t j = 0; j < n; j++) {
        float cells[2 * VISIT_ROWS], *column = batch->moved + j * VISIT_ROWS;
        int places[VISIT_ROWS], count = 0;
        for (int i = 0; i < batch->count; i++) {
            cells[count] = batch->rows[i * n + j];
            places[count] = i;
            count += !isnan(cells[count]);
        }
        const int64_t turn = observed || count == 0 ? 0 : rng_below(&batch->rng, count);
        ZERO(column, VISIT_ROWS);
        for (int i = 0; i < count; i++)
            column[places[i]] = cells[i + turn - (i + turn < count ? 0 : count)];
    }
}

static void match_versions(const Task *task, Batch *batch) {
    const int64_t n = task->templates.length;
    for (int64_t version = 0; version < task->versions; version++) {
        Strided rows = by_rows(version ? batch->moved : batch->rows, n);
        if (task->surrogates->null == TEST_SHUFFLES) {
            shuffle_columns(n, version == 0, batch);
            rows = transposed(batch->moved, VISIT_ROWS);
        } else if (version) {
            shift_rows(&task->surrogates->samples->shape, n, batch);
        }
        match_rows(&task->templates, rows, batch->count, batch->reduced,
                   batch->products + version * VISIT_ROWS * task->templates.count);
    }
}

/* Rows differ in how much of their noise lies along the templates, and the mean energy b over a
 * row's versions measures that. The likelihood ratio for a spike as strong as the noise weighs the
 * row's energy by 1/(b (b + 1)). */
static double weight_at_level(const Task *task, const float *products) {
    const int64_t width = task->templates.count;
    double level = 0;
    for (int64_t version = 0; version < task->versions; version++, products += VISIT_ROWS * width)
        level += dot_f32(products, products, width) / (double)(width * task->versions);
    level = (1 - level_shrinkage) * level + level_shrinkage;
    return 1 / (level * (level + 1));
}

/* Against a background, a row's feature is its energy less the mean of its versions. */
static void add_row(const Task *task, const float *products, int64_t unit) {
    const int64_t width = task->templates.count;
    const bool apart = task->surrogates->null != TEST_BACKGROUND;
    const double weight = task->weighs_rows ? weight_at_level(task, products) : 1;
    double *features = task->units->features + unit * task->units->versions * width;
    task->units->sizes[unit]++;
    for (int64_t version = 0; version < task->versions; version++, products += VISIT_ROWS * width) {
        const double factor =
            apart || version == 0 ? weight : -weight / (double)(task->versions - 1);
        double *restrict sums = features + (apart ? version * width : 0);
        for (int64_t j = 0; j < width; j++)
            sums[j] += factor * (products[j] * products[j]);
    }
}

static void measure_tile(const void *context, const Tile *tile) {
    const Task *task = context;
    const int64_t n = task->templates.length;
    Batch batch = {.rng = rng_open((RngKey){task->surrogates->samples->job->seed, PURPOSE_SHUFFLE,
                                            (uint64_t)(SETS_MAX * tile->number + task->set)}),
                   .rows = tile->scratch,
                   .moved = tile->scratch + VISIT_ROWS * n,
                   .noise = tile->scratch + 2 * VISIT_ROWS * n};
    batch.reduced = batch.noise + n + 1;
    batch.products = batch.reduced + VISIT_ROWS * task->templates.rank;
    for (int64_t i = 0; i < tile->count; i++) {
        const int64_t block = (tile->number + i) / task->blocks.rows_each;
        if (!part_has(task->surrogates->part, tile->number + i) ||
            block >= task->blocks.count[task->set] || data_weight(tile->data, tile->first + i) == 0)
            continue;
        prepare_row(task, tile, i, batch.noise, batch.rows + batch.count * n);
        batch.units[batch.count++] = block + (task->set == DATA ? 0 : task->blocks.count[DATA]);
    }
    if (batch.count) match_versions(task, &batch);
    for (int64_t i = 0; i < batch.count; i++)
        add_row(task, batch.products + i * task->templates.count, batch.units[i]);
}

/* Among rare events most rows are all zeros, and so after centring equal minus their set's mean.
 * That would tell the sets apart, so sets whose means agree are centred on the pooled mean. */
static planted_status share_mean(const Samples *s, Task *task) {
    const DataMatrix *sets = s->sets;
    const int64_t n = s->length;
    const double rows[] = {(double)sets[DATA].kept_rows, (double)sets[BACKGROUND].kept_rows},
                 all_rows = rows[DATA] + rows[BACKGROUND];
    float *offsets = NEW(s->job->scratch, float, SETS_MAX *n);
    TRY(job_memory(s->job));
    double distance = 0;
    for (int64_t j = 0; j < n; j++) {
        const double gap = s->active[j] * (sets[DATA].mean[j] - sets[BACKGROUND].mean[j]),
                     scatter = sets[DATA].energies[j] / square(sets[DATA].gain) +
                               sets[BACKGROUND].energies[j] / square(sets[BACKGROUND].gain);
        if (scatter > 0) distance += square(gap) * rows[DATA] * rows[BACKGROUND] / scatter;
        offsets[j] = (float)(gap * rows[BACKGROUND] / all_rows * sets[DATA].gain);
        offsets[n + j] = (float)(-gap * rows[DATA] / all_rows * sets[BACKGROUND].gain);
    }
    if (chi_squared_tail(distance, (double)s->active_count) < model_test_level) return PLANTED_OK;
    task->offsets[DATA] = offsets;
    task->offsets[BACKGROUND] = offsets + n;
    return PLANTED_OK;
}

planted_status resample_energies(const Surrogates *surrogates, const Templates *templates,
                                 Replicates *replicates) {
    Samples *s = surrogates->samples;
    const Job *job = s->job;
    const SpikeTest null = surrogates->null;
    Units units = {null == TEST_BACKGROUND ? PERMUTE_SETS : PICK_VERSIONS,
                   .width = templates->count};
    Task task = {surrogates, .units = &units,
                 .blocks = blocks_of(s, null == TEST_SHUFFLES ? VISIT_ROWS : 1, UNITS_MAX),
                 .shifts = null != TEST_SHUFFLES && surrogates->model->stationary};
    /* Imputed cells have the average level, so they would spoil a quiet row's own. */
    task.weighs_rows = task.shifts && !samples_miss_many_cells(s);
    units.data_units = task.blocks.count[DATA];
    units.units = units.data_units + task.blocks.count[BACKGROUND];
    task.versions =
        null == TEST_BACKGROUND && !task.shifts ? 1
        : units.units == 1                      ? LONE_VERSIONS
        : s->sets[DATA].all_rows * s->length > LARGE_CELLS && units.units >= SET_UNITS_MIN
            ? LARGE_VERSIONS
            : VERSIONS;
    units.versions = null == TEST_BACKGROUND ? 1 : task.versions;
    TRY(units_create(job, &units));
    if (null == TEST_BACKGROUND && surrogates->model->heavy_tails) TRY(share_mean(s, &task));
    TRY(pack_templates(job, templates, s->length, &task.templates));
    for (task.set = 0; task.set < s->set_count; task.set++)
        TRY(data_visit(job, &s->sets[task.set],
                       &(Visitor){measure_tile, &task, batch_floats(&task),
                                  .run_rows = larger(VISIT_ROWS, task.blocks.rows_each)},
                       NULL));
    TRY(data_sum(job, &s->sets[DATA], units.features,
                 units.data_units * units.versions * units.width));
    TRY(data_sum(job, &s->sets[DATA], units.sizes, units.data_units));
    return resample(job, &units, replicates);
}
