/* Runs of SGD. Trial t of a cell is trial t of `planted sgd` under the cell's seed. */
#include "base/text.h"
#include "sgd/ensemble.h"
#include "sweep/experiment.h"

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
    TRY(batch_options(batch, 0, &sgd_schema));
    planted_options *options = batch->options[0];
    const int64_t steps = sgd_options(options)->steps, dim = sgd_options(options)->dim,
                  records = sgd_options(options)->records;
    if (records > steps + 1) return BAD_CALL(batch->error, "there are more records than steps");
    if (cell > sweep->cells && records != sweep->records)
        return BAD_CALL(batch->error, "\"records\" must be the same in every cell");
    TRY(option_set(options, FIELD(SgdOptions, steps), "0", batch->error));
    TRY(option_set(options, FIELD(SgdOptions, trials), "1", batch->error));
    TRY(planted_sgd_run(options, &batch->results[0], batch->error));
    const bool reduced = text_is(text_in(batch->results[0], &sgd_keys.engine), "reduced");
    cell->cost = (double)(steps + 1) * (reduced ? 5 : 3 + 0.3 * (double)dim);
    cell->block = reduced ? 2 * RNG_LANES : dim > ACROSS_DIM_MAX ? 1 : RNG_LANES;
    sweep->records = records;
    const int measured =
        sgd_options(options)->track_sparsity ? COUNT_OF(measures) : LARGEST_SPARSITY;
    if (cell == sweep->cells || measured > sweep->measure_count) sweep->measure_count = measured;
    return PLANTED_OK;
}

static planted_status run(Batch *batch) {
    const VectorKey *const keys[COUNT_OF(measures)] = {
        [FINAL_OVERLAP] = &sgd_keys.final_overlap,
        [HITTING_TIME] = &sgd_keys.hitting_time,
        [STRONG_HITTING_TIME] = &sgd_keys.strong_hitting_time,
        [LARGEST_SPARSITY] = &sgd_keys.largest_sparsity};
    const Sweep *sweep = batch->sweep;
    TRY(batch_options(batch, 0, &sgd_schema));
    planted_options *options = batch->options[0];
    TRY(option_set_number(options, FIELD(SgdOptions, seed), (double)batch->cell->seed,
                          batch->error));
    TRY(option_set_number(options, FIELD(SgdOptions, first_trial), (double)batch->first + 1,
                          batch->error));
    TRY(option_set_number(options, FIELD(SgdOptions, trials), (double)batch->count, batch->error));
    TRY(planted_sgd_run(options, &batch->results[0], batch->error));
    const planted_matrix paths = matrix_in(batch->results[0], &sgd_keys.trajectory);
    for (int64_t i = 0; i < batch->count; i++) {
        double *row = batch->rows + i * sweep_width(sweep);
        for (int m = 0; m < sweep->measure_count; m++) {
            const double *values = keys[m] ? vector_in(batch->results[0], keys[m], NULL) : NULL;
            if (values) row[m] = values[i];
        }
        row[RECOVERED] = fabs(row[FINAL_OVERLAP]) >= STRONG_OVERLAP;
        if (sweep->measure_count > SPARSITY_RATIO)
            row[SPARSITY_RATIO] = (double)sgd_options(options)->dim *
                                  square(row[LARGEST_SPARSITY]) /
                                  log(fmax(2, (double)sgd_options(options)->steps));
        for (int64_t r = 0; r < paths.rows; r++)
            row[sweep->measure_count + r] = planted_matrix_at(&paths, r, i);
    }
    return PLANTED_OK;
}

/* The drift's time from the given start, or from the median of the half-sphere. */
static planted_status predict(Batch *batch) {
    TRY(batch_options(batch, 1, &sgd_schema));
    const SgdOptions *run = sgd_options(batch->options[1]);
    if (run->given.student || run->given.clip) return PLANTED_OK;
    const double start =
        GIVEN_OR(run, start_overlap, MEDIAN_ABSOLUTE_NORMAL / sqrt((double)run->dim));
    TRY(batch_options(batch, 0, &sgd_plan_schema));
    planted_status status = option_set_number(
        batch->options[0], FIELD(SgdPlanOptions, start_overlap), start, batch->error);
    if (status == PLANTED_OK)
        status = planted_sgd_plan(batch->options[0], &batch->results[0], batch->error);
    if (status != PLANTED_OK)
        return status == PLANTED_BAD_CALL ? PLANTED_OK : status; /* no theory */
    batch->rows[HITTING_TIME] = number_in(batch->results[0], &prediction_keys.hitting_time);
    if (!run->given.later_step)
        batch->rows[STRONG_HITTING_TIME] =
            number_in(batch->results[0], &prediction_keys.strong_hitting_time);
    return PLANTED_OK;
}

const Experiment sgd_experiment = {
    "sgd",          "",          {&sgd_schema}, measures, COUNT_OF(measures),
    "hitting_time", "recovered", prepare,       run,      predict};
