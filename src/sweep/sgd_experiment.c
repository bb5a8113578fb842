/* Runs of SGD. Trial t of a cell is trial t of `planted sgd` under the cell's seed. */
#include "base/text.h"
#include "sgd/ensemble.h"
#include "sgd/run.h"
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

/* What a cell's batches share. */
typedef struct {
    Steps steps;
    bool has_theory;
    planted_matrix data; /* no rows without the user's own */
} Shared;

static planted_status set_options(Batch *batch, const Shared *shared) {
    TRY(batch_options(batch, 0, &sgd_schema));
    return shared->data.rows ? option_set_input(batch->options[0], FIELD(SgdOptions, data),
                                                &shared->data, batch->error)
                             : PLANTED_OK;
}

static planted_status prepare(Sweep *sweep, Cell *cell, Batch *batch) {
    const InputFile *file = NULL;
    Shared *shared = NEW(sweep->job->scratch, Shared, 1);
    TRY(job_memory(sweep->job));
    TRY(cell_file(sweep, cell, "data", &file));
    if (file) shared->data = planted_array_matrix(file->array);
    TRY(set_options(batch, cell->inputs = shared));
    planted_options *options = batch->options[0];
    TRY(cell_records(sweep, cell, sgd_options(options)->steps, sgd_options(options)->records));
    TRY(option_set(options, FIELD(SgdOptions, trials), "1", batch->error));
    TRY(sgd_rehearse(options, &shared->has_theory, &batch->results[0], batch->error));
    const planted_result *result = batch->results[0];
    const bool reduced = text_is(text_in(result, &sgd_keys.engine), "reduced");
    const double dim = number_in(result, &sgd_keys.dim);
    shared->steps =
        (Steps){number_in(result, &sgd_keys.step), number_in(result, &sgd_keys.later_step)};
    cell->cost = (double)(cell->steps + 1) * (double)sgd_options(options)->batch *
                 (reduced ? 5 : 3 + 0.3 * dim);
    cell->block = reduced ? 2 * RNG_LANES : dim > ACROSS_DIM_MAX && !file ? 1 : RNG_LANES;
    const int measured =
        sgd_options(options)->track_sparsity ? COUNT_OF(measures) : LARGEST_SPARSITY;
    if (cell == sweep->cells || measured > sweep->measure_count) sweep->measure_count = measured;
    pass_on_warnings(sweep, cell, result);
    return PLANTED_OK;
}

/* A folder of version 1 goes on as it began: by the paper's steps, and with overlaps counted by
 * their size. Otherwise the cell's steps are chosen once, and given to each batch. */
static planted_status set_rules(Batch *batch) {
    planted_options *options = batch->options[0];
    const Steps steps = ((const Shared *)batch->cell->inputs)->steps;
    TRY(option_set(options, FIELD(SgdOptions, predict), "false", batch->error));
    if (batch->sweep->version == 1) {
        TRY(option_set(options, FIELD(SgdOptions, recovery), "unsigned", batch->error));
        return sgd_options(options)->given.step
                   ? PLANTED_OK
                   : option_set(options, FIELD(SgdOptions, step_rule), "paper", batch->error);
    }
    TRY(option_set(options, FIELD(SgdOptions, step_rule), "auto", batch->error));
    TRY(option_set_number(options, FIELD(SgdOptions, step), steps.first, batch->error));
    return option_set_number(options, FIELD(SgdOptions, later_step), steps.later, batch->error);
}

static planted_status run(Batch *batch) {
    const VectorKey *const keys[COUNT_OF(measures)] = {
        [FINAL_OVERLAP] = &sgd_keys.final_overlap,
        [HITTING_TIME] = &sgd_keys.hitting_time,
        [STRONG_HITTING_TIME] = &sgd_keys.strong_hitting_time,
        [LARGEST_SPARSITY] = &sgd_keys.largest_sparsity};
    const Sweep *sweep = batch->sweep;
    TRY(set_options(batch, batch->cell->inputs));
    TRY(set_rules(batch));
    planted_options *options = batch->options[0];
    TRY(option_set_number(options, FIELD(SgdOptions, seed), (double)batch->cell->seed,
                          batch->error));
    TRY(option_set_number(options, FIELD(SgdOptions, first_trial), (double)batch->first + 1,
                          batch->error));
    TRY(option_set_number(options, FIELD(SgdOptions, trials), (double)batch->count, batch->error));
    TRY(planted_sgd_run(options, &batch->results[0], batch->error));
    const bool is_signed = text_is(text_in(batch->results[0], &sgd_keys.recovery), "signed");
    for (int64_t i = 0; i < batch->count; i++) {
        double *row = batch->rows + i * sweep_width(sweep);
        for (int m = 0; m < sweep->measure_count; m++) {
            const double *values = keys[m] ? vector_in(batch->results[0], keys[m], NULL) : NULL;
            if (values) row[m] = values[i];
        }
        row[RECOVERED] =
            (is_signed ? row[FINAL_OVERLAP] : fabs(row[FINAL_OVERLAP])) >= STRONG_OVERLAP;
        if (sweep->measure_count > SPARSITY_RATIO)
            row[SPARSITY_RATIO] = number_in(batch->results[0], &sgd_keys.dim) *
                                  square(row[LARGEST_SPARSITY]) /
                                  log(fmax(2, (double)sgd_options(options)->steps));
    }
    batch_keep_records(batch, matrix_in(batch->results[0], &sgd_keys.trajectory));
    return PLANTED_OK;
}

static planted_status make_plan(Batch *batch, const SgdOptions *run) {
    TRY(batch_options(batch, 0, &sgd_plan_schema));
    planted_options *options = batch->options[0];
    if (batch->sweep->version == 1 && !run->given.step)
        TRY(option_set(options, FIELD(SgdPlanOptions, step_rule), "paper", batch->error));
    TRY(option_set_number(options, FIELD(SgdPlanOptions, steps), (double)run->steps, batch->error));
    TRY(option_set_number(
        options, FIELD(SgdPlanOptions, start_overlap),
        GIVEN_OR(run, start_overlap, MEDIAN_ABSOLUTE_NORMAL / sqrt((double)run->dim)),
        batch->error));
    return planted_sgd_plan(options, &batch->results[0], batch->error);
}

/* The drift's times from the given start, or from the median of the half-sphere. In a folder of
 * version 1 they leave out SGD's own noise. */
static planted_status predict(Batch *batch) {
    if (!((const Shared *)batch->cell->inputs)->has_theory) return PLANTED_OK;
    TRY(batch_options(batch, 1, &sgd_schema));
    const SgdOptions *run = sgd_options(batch->options[1]);
    const planted_status status = make_plan(batch, run);
    if (status != PLANTED_OK)
        return status == PLANTED_BAD_CALL ? PLANTED_OK : status; /* no theory */
    const planted_result *plan = batch->results[0];
    const bool is_first = batch->sweep->version == 1;
    batch->rows[HITTING_TIME] = number_in(plan, is_first ? &prediction_keys.noiseless_hitting_time
                                                         : &prediction_keys.hitting_time);
    batch->rows[STRONG_HITTING_TIME] =
        number_in(plan, is_first ? &prediction_keys.noiseless_strong_hitting_time
                                 : &prediction_keys.strong_hitting_time);
    if (is_first || !run->given.start_overlap || run->stop != STOP_NEVER) return PLANTED_OK;
    batch->rows[FINAL_OVERLAP] = number_in(plan, &sgd_plan_keys.predicted_overlap);
    if (batch->sweep->records)
        COPY(batch->rows + batch->sweep->measure_count,
             vector_in(plan, &sgd_plan_keys.predicted_trajectory, NULL), batch->sweep->records);
    return PLANTED_OK;
}

const Experiment sgd_experiment = {
    "sgd",       "data",  {&sgd_schema}, measures, COUNT_OF(measures), "hitting_time",
    "recovered", prepare, run,           predict,  "overlap"};
