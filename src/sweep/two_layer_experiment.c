/* Runs of a two-layer student. Trial t of a cell is that of `planted two-layer` under its seed. */
#include "sweep/experiment.h"
#include "two_layer/schemas.h"

enum { FINAL_RISK, HITTING_TIME, RECOVERED };

static const Measure measures[] = {
    {"final_risk", MEASURE_PLAIN}, {"hitting_time", MEASURE_TIME}, {"recovered", MEASURE_SHARE}};

static planted_status set_options(Batch *batch, int64_t first, int64_t count) {
    TRY(batch_options(batch, 0, &two_layer_schema));
    planted_options *options = batch->options[0];
    TRY(option_set(options, FIELD(TwoLayerOptions, predict), "false", batch->error));
    TRY(option_set_number(options, FIELD(TwoLayerOptions, seed), (double)batch->cell->seed,
                          batch->error));
    TRY(option_set_number(options, FIELD(TwoLayerOptions, first_trial), (double)first + 1,
                          batch->error));
    return option_set_number(options, FIELD(TwoLayerOptions, trials), (double)count, batch->error);
}

static planted_status prepare(Sweep *sweep, Cell *cell, Batch *batch) {
    TRY(set_options(batch, 0, 1));
    const TwoLayerOptions *options = two_layer_options(batch->options[0]);
    const bool is_full = options->engine == ENGINE_FULL;
    TRY(cell_records(sweep, cell, GIVEN_OR(options, steps, TWO_LAYER_STEPS_PER_DIM * options->dim),
                     GIVEN_OR(options, records, 0)));
    TRY(option_set(batch->options[0], FIELD(TwoLayerOptions, steps), "0", batch->error));
    TRY(planted_two_layer_run(batch->options[0], &batch->results[0], batch->error));
    cell->cost = (double)(cell->steps + 1) * number_in(batch->results[0], &limit_keys.units) *
                 (is_full ? 3 + 0.2 * (double)options->dim : 5);
    cell->block = (int64_t)(is_full ? 1 : 2) * RNG_LANES;
    return PLANTED_OK;
}

static planted_status run(Batch *batch) {
    TRY(set_options(batch, batch->first, batch->count));
    TRY(planted_two_layer_run(batch->options[0], &batch->results[0], batch->error));
    const planted_result *result = batch->results[0];
    for (int64_t i = 0; i < batch->count; i++) {
        double *row = batch->rows + i * sweep_width(batch->sweep);
        row[FINAL_RISK] = vector_in(result, &two_layer_keys.final_risk, NULL)[i];
        row[HITTING_TIME] = vector_in(result, &two_layer_keys.hitting_time, NULL)[i];
        row[RECOVERED] = row[FINAL_RISK] <= number_in(result, &limit_keys.goal_risk);
    }
    batch_keep_records(batch, matrix_in(result, &two_layer_keys.trajectory));
    return PLANTED_OK;
}

/* Random starts differ, so only a given one has a theory, and only if its ODE drew no warning. */
static planted_status predict(Batch *batch) {
    TRY(batch_options(batch, 0, &two_layer_plan_schema));
    if (!two_layer_plan_options(batch->options[0])->start_overlap) return PLANTED_OK;
    TRY(planted_two_layer_plan(batch->options[0], &batch->results[0], batch->error));
    const planted_result *plan = batch->results[0];
    int64_t warnings = 0;
    texts_in(plan, &warnings_key, &warnings);
    if (warnings) return PLANTED_OK;
    batch->rows[FINAL_RISK] = number_in(plan, &limit_keys.predicted_final_risk);
    batch->rows[HITTING_TIME] = number_in(plan, &limit_keys.predicted_hitting_time);
    COPY(batch->rows + COUNT_OF(measures), vector_in(plan, &limit_keys.predicted_risk, NULL),
         batch->sweep->records);
    return PLANTED_OK;
}

const Experiment two_layer_experiment = {"two-layer",
                                         "",
                                         {&two_layer_schema},
                                         measures,
                                         COUNT_OF(measures),
                                         "hitting_time",
                                         "recovered",
                                         prepare,
                                         run,
                                         predict,
                                         "risk"};
