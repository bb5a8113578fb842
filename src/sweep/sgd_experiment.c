/* Runs of SGD. Trial t of a cell is trial t of `planted sgd` under the cell's seed. */
#include "base/text.h"
#include "sgd/ensemble.h"
#include "sweep/experiment.h"

#define KEYS                                                                                  \
    "link|student|inputs|dim|steps|step|later-step|label-noise|clip|start-overlap|direction|" \
    "engine|stop|track-sparsity|records"

enum {
    FINAL_OVERLAP,
    HITTING_TIME,
    STRONG_HITTING_TIME,
    RECOVERED,
    LARGEST_SPARSITY,
    SPARSITY_RATIO
};

static const Measure measures[] = {
    {"final_overlap", MEASURE_PLAIN},      {"hitting_time", MEASURE_TIME},
    {"strong_hitting_time", MEASURE_TIME}, {"recovered", MEASURE_SHARE},
    {"largest_sparsity", MEASURE_PLAIN},   {"sparsity_ratio", MEASURE_PLAIN}};

static planted_status prepare(Sweep *sweep, Cell *cell, Batch *batch) {
    TRY(batch_options(batch, 0, planted_sgd_options_create(), KEYS));
    planted_options *options = batch->options[0];
    const int64_t steps = option_integer(options, "steps"), dim = option_integer(options, "dim"),
                  records = option_integer(options, "records");
    if (records > steps + 1) return BAD_CALL(batch->error, "there are more records than steps");
    if (cell > sweep->cells && records != sweep->records)
        return BAD_CALL(batch->error, "\"records\" must be the same in every cell");
    TRY(planted_options_set(options, "steps", "0", batch->error));
    TRY(planted_options_set(options, "trials", "1", batch->error));
    TRY(planted_sgd_run(options, &batch->results[0], batch->error));
    const bool reduced = text_is(planted_result_text(batch->results[0], "engine"), "reduced");
    cell->cost = (double)(steps + 1) * (reduced ? 5 : 3 + 0.3 * (double)dim);
    cell->block = reduced ? 2 * STREAM_LANES : dim > ACROSS_DIM_MAX ? 1 : STREAM_LANES;
    sweep->records = records;
    const int measured =
        option_is(options, "track-sparsity", "true") ? COUNT_OF(measures) : LARGEST_SPARSITY;
    if (cell == sweep->cells || measured > sweep->measure_count) sweep->measure_count = measured;
    return PLANTED_OK;
}

static planted_status run(Batch *batch) {
    const Sweep *sweep = batch->sweep;
    TRY(batch_options(batch, 0, planted_sgd_options_create(), KEYS));
    planted_options *options = batch->options[0];
    TRY(planted_options_set_number(options, "seed", (double)batch->cell->seed, batch->error));
    TRY(planted_options_set_number(options, "first-trial", (double)batch->first + 1, batch->error));
    TRY(planted_options_set_number(options, "trials", (double)batch->count, batch->error));
    TRY(planted_sgd_run(options, &batch->results[0], batch->error));
    const planted_matrix paths = planted_result_matrix(batch->results[0], "trajectory");
    for (int64_t i = 0; i < batch->count; i++) {
        double *row = batch->rows + i * sweep_width(sweep);
        for (int m = 0; m < sweep->measure_count; m++) {
            const double *values = planted_result_vector(batch->results[0], measures[m].name, NULL);
            if (values) row[m] = values[i];
        }
        row[RECOVERED] = fabs(row[FINAL_OVERLAP]) >= STRONG_OVERLAP;
        if (sweep->measure_count > SPARSITY_RATIO)
            row[SPARSITY_RATIO] = option_number(options, "dim") * square(row[LARGEST_SPARSITY]) /
                                  log(fmax(2, option_number(options, "steps")));
        for (int64_t r = 0; r < paths.rows; r++)
            row[sweep->measure_count + r] = planted_matrix_at(&paths, r, i);
    }
    return PLANTED_OK;
}

/* The drift's time from the given start, or from the median of the half-sphere. */
static planted_status predict(Batch *batch) {
    const Sweep *sweep = batch->sweep;
    const Cell *cell = batch->cell;
    if (cell_value(sweep, cell, "student") || cell_value(sweep, cell, "clip")) return PLANTED_OK;
    const double start = cell_number(sweep, cell, "start-overlap",
                                     0.6745 / sqrt(cell_number(sweep, cell, "dim", NAN)));
    TRY(batch_options(batch, 0, planted_sgd_plan_options_create(), "link|inputs|dim|step"));
    planted_status status =
        planted_options_set_number(batch->options[0], "start-overlap", start, batch->error);
    if (status == PLANTED_OK)
        status = planted_sgd_plan(batch->options[0], &batch->results[0], batch->error);
    if (status != PLANTED_OK)
        return status == PLANTED_BAD_CALL ? PLANTED_OK : status; /* no theory */
    batch->rows[HITTING_TIME] = planted_result_number(batch->results[0], "hitting_time");
    if (!cell_value(sweep, cell, "later-step"))
        batch->rows[STRONG_HITTING_TIME] =
            planted_result_number(batch->results[0], "strong_hitting_time");
    return PLANTED_OK;
}

const Experiment sgd_experiment = {
    "sgd", KEYS, measures, COUNT_OF(measures), "hitting_time", "recovered", prepare, run, predict};
