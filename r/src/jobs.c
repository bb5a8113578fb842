/* The library's functions, under the names that R calls them by. */
#include "call.h"

#include <string.h>

#define OPTIONS call->given.options
#define OUTCOME &call->result, &call->error
#define PATH call->texts[0]

static planted_status fit_spike(Call *call) {
    const planted_status status =
        planted_spike_fit(call->data, call->given.prior, OPTIONS, &call->made.recovery, OUTCOME);
    if (status != PLANTED_OK || call->text_count == 0) return status;
    return planted_recovery_set_names(call->made.recovery, call->texts, call->text_count,
                                      &call->error);
}

/* The data's one column holds the seed, and then the widths. */
static planted_status draw_network(Call *call) {
    enum { LAYERS_MAX = 64 };
    int64_t widths[LAYERS_MAX] = {0};
    const int count = call->data->rows - 1 <= LAYERS_MAX ? (int)call->data->rows - 1 : 0;
    for (int i = 0; i < count; i++)
        widths[i] = (int64_t)planted_matrix_at(call->data, i + 1, 0);
    return planted_prior_random(widths, count, (uint64_t)planted_matrix_at(call->data, 0, 0),
                                &call->made.prior, &call->error);
}

/* clang-format off */
#define JOBS(X) \
    X(index, planted_index_options_create, planted_index_fit_with_prior( \
        call->given.table, call->given.prior, OPTIONS, &call->made.model, OUTCOME)) \
    X(predict, planted_predict_options_create, \
        planted_predict(call->given.model, call->given.table, OPTIONS, OUTCOME)) \
    X(spike, planted_spike_options_create, fit_spike(call)) \
    X(wigner, planted_spike_options_create, \
        planted_spike_recover(call->data, call->given.prior, OPTIONS, OUTCOME)) \
    X(apply, planted_recovery_apply_options_create, \
        planted_recovery_apply(call->given.recovery, call->data, OPTIONS, OUTCOME)) \
    X(describe_recovery, NULL, planted_recovery_describe(call->given.recovery, OUTCOME)) \
    X(describe_prior, NULL, planted_prior_describe(call->given.prior, OUTCOME)) \
    X(fit_prior, planted_prior_fit_options_create, \
        planted_prior_fit(call->data, OPTIONS, &call->made.prior, OUTCOME)) \
    X(random_prior, NULL, draw_network(call)) \
    X(sample_prior, planted_prior_sample_options_create, \
        planted_prior_sample(call->given.prior, call->data, OPTIONS, OUTCOME)) \
    X(read_prior, planted_prior_load_options_create, \
        planted_prior_load(PATH, OPTIONS, &call->made.prior, &call->error)) \
    X(read_model, NULL, planted_model_load(PATH, &call->made.model, &call->error)) \
    X(read_recovery, NULL, planted_recovery_load(PATH, &call->made.recovery, &call->error)) \
    X(write_prior, NULL, planted_prior_save(call->given.prior, PATH, &call->error)) \
    X(write_model, NULL, planted_model_save(call->given.model, PATH, &call->error)) \
    X(write_recovery, NULL, planted_recovery_save(call->given.recovery, PATH, &call->error)) \
    X(simulate_spike, planted_spike_simulate_options_create, \
        planted_spike_simulate(call->given.prior, call->data, OPTIONS, OUTCOME)) \
    X(simulate_index, planted_index_simulate_options_create, \
        planted_index_simulate(OPTIONS, OUTCOME)) \
    X(sgd, planted_sgd_options_create, planted_sgd_run(OPTIONS, OUTCOME)) \
    X(two_layer, planted_two_layer_options_create, planted_two_layer_run(OPTIONS, OUTCOME)) \
    X(plan_sgd, planted_sgd_plan_options_create, planted_sgd_plan(OPTIONS, OUTCOME)) \
    X(plan_two_layer, planted_two_layer_plan_options_create, \
        planted_two_layer_plan(OPTIONS, OUTCOME)) \
    X(plan_spike, planted_spike_plan_options_create, \
        planted_spike_plan(call->given.prior, OPTIONS, OUTCOME)) \
    X(landscape_index, planted_index_landscape_options_create, \
        planted_index_landscape(call->data, OPTIONS, OUTCOME)) \
    X(landscape_spike, planted_spike_landscape_options_create, \
        planted_spike_landscape(call->given.prior, OPTIONS, OUTCOME)) \
    X(sweep, planted_sweep_options_create, \
        planted_sweep_run(call->texts[0], call->texts[1], call->texts[2], OPTIONS, OUTCOME))

#define AS_FUNCTION(name, create, work) static planted_status run_##name(Call *call) { return work; }
#define AS_ROW(name, create, work) {#name, create, run_##name},
JOBS(AS_FUNCTION)
static const Job jobs[] = {JOBS(AS_ROW)};
/* clang-format on */

const Job *job_named(const char *name) {
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        if (strcmp(jobs[i].name, name) == 0) return &jobs[i];
    Rf_error("there is no job '%s'", name);
}
