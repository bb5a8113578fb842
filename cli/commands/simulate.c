#include "commands/commands.h"
#include "inputs.h"
#include "outputs.h"
#include "report.h"

#include <stdlib.h>

static const Flag spike_flags[] = {
    {"network", FLAG_VALUE, "WIDTHS",
     "Draw the spikes from a random ReLU network, such as 30,250,1700"},
    {"prior", FLAG_INPUT, "FILE", "Draw the spikes from this prior"},
    {"spike", FLAG_INPUT, "FILE",
     "Plant this array; with --components or --amplitudes, each of its rows or images"},
    {"out", FLAG_OUTPUT, ARRAY_ENDINGS, "Write the data; required"},
    {"truth", FLAG_OUTPUT, ARRAY_ENDINGS, "Write the spike, or a row for each"},
    {"background", FLAG_OUTPUT, ARRAY_ENDINGS,
     "Write rows of the same noise without the spike: --background-rows, or as many as the "
     "samples"},
    {"save-prior", FLAG_OUTPUT, ".safetensors", "Write the random network"},
    {0},
};

static const Flag index_flags[] = {
    {"out", FLAG_OUTPUT, ARRAY_ENDINGS, "Write the table: columns x1, x2, ... and y; required"},
    {"truth", FLAG_OUTPUT, ARRAY_ENDINGS, "Write the direction"},
    {0},
};

static planted_status write_truth(const Call *call) {
    const char *path = flag(call, "truth");
    if (!path) return PLANTED_OK;
    return number(call, "components") > 1
               ? write_matrix(path, planted_result_matrix(call->result, "truths"), NULL, 0, NULL)
               : write_vector(path, planted_result_matrix(call->result, "truth"));
}

/* An array alone cannot say whether it is one image or several rows, so the flags must. */
static int64_t spike_count(const Call *call) {
    if (flag(call, "components")) return (int64_t)strtod(flag(call, "components"), NULL);
    int64_t count = 1;
    for (const char *letter = flag(call, "amplitudes"); letter && *letter; letter++)
        count += *letter == ',';
    return count;
}

/* Wishart samples keep the spike's shape, so that later pictures know it. */
static planted_status write_samples(const Call *call, const char *key, const char *path,
                                    SignalShape signal) {
    planted_matrix data = planted_result_matrix(call->result, key);
    int64_t shape[SHAPE_AXES_MAX + 1] = {data.rows};
    int axes = 1;
    for (int axis = 0; axis < signal.axes; axis++)
        if (signal.extent[axis] > 1) shape[axes++] = signal.extent[axis];
    bool shaped = same(text(call, "model"), "wishart") && axes > 2 && axes <= SHAPE_AXES_MAX;
    return write_matrix(path, data, shape, shaped ? axes : 0, NULL);
}

static planted_status plan_background(const Call *call) {
    const char *rows = flag(call, "background-rows");
    if (!flag(call, "background"))
        return rows ? WRONG_CALL("--background-rows applies only with --background") : PLANTED_OK;
    if (same(planted_options_get(call->options, "model"), "wigner"))
        return WRONG_CALL("--background applies only with --model wishart");
    if (rows)
        return strtod(rows, NULL) > 0
                   ? PLANTED_OK
                   : WRONG_CALL("--background needs --background-rows of 1 or more");
    return planted_options_set(call->options, "background-rows",
                               planted_options_get(call->options, "samples"), &failure);
}

static planted_status run_spike(Call *call) {
    planted_prior *prior = NULL;
    Numbers spike = {0};
    if (!flag(call, "out")) return WRONG_CALL("--out is required");
    if (!!flag(call, "network") + !!flag(call, "prior") + !!flag(call, "spike") != 1)
        return WRONG_CALL("give exactly one of --network, --prior and --spike");
    if (flag(call, "save-prior") && !flag(call, "network"))
        return WRONG_CALL("--save-prior applies only with --network");
    TRY(plan_background(call));
    TRY(read_prior(call, flag(call, "prior"), &prior));
    if (flag(call, "network")) TRY(draw_network(call, &prior));
    if (flag(call, "save-prior")) TRY(write_prior(flag(call, "save-prior"), prior));
    if (!prior) TRY(read_signals(call, flag(call, "spike"), spike_count(call), &spike));
    SignalShape shape = prior ? shape_of_prior(prior) : spike.shape;
    if (flag(call, "shape"))
        TRY(parse_extents("shape", flag(call, "shape"), &shape));
    else if (shape.axes > 1)
        TRY(planted_options_set(call->options, "shape", shape_words(shape), &failure));
    TRY(finished(call, planted_spike_simulate(prior, prior ? NULL : &spike.matrix, call->options,
                                              &call->result, &failure)));
    TRY(write_samples(call, "data", flag(call, "out"), shape));
    if (flag(call, "background"))
        TRY(write_samples(call, "background", flag(call, "background"), shape));
    return write_truth(call);
}

static planted_status run_index(Call *call) {
    if (!flag(call, "out")) return WRONG_CALL("--out is required");
    TRY(finished(call, planted_index_simulate(call->options, &call->result, &failure)));
    planted_matrix data = planted_result_matrix(call->result, "data");
    TRY(write_matrix(flag(call, "out"), data, NULL, 0,
                     numbered_header("", "x", data.columns - 1, ",y")));
    return write_truth(call);
}

static void print(const Call *call) {
    planted_matrix data = planted_result_matrix(call->result, "data");
    const double spikes = number(call, "components");
    printf("Wrote %" PRId64 " x %" PRId64 " numbers from the %s model%s to %s\n", data.rows,
           data.columns, text(call, "model"),
           spikes > 1 ? formatted(", with %.0f spikes,", spikes) : "", flag(call, "out"));
}

const Command simulate_spike_command = {
    .name = "simulate spike",
    .summary = "Write Wishart or Wigner data with known spikes",
    .example = "--network 30,250,1700 --samples 2000 --out data.npy --truth y.npy --save-prior "
               "net.safetensors",
    .flags = spike_flags,
    .create_options = planted_spike_simulate_options_create,
    .reads_prior = true,
    .reads_csv = true,
    .run = run_spike,
    .print = print,
};

const Command simulate_index_command = {
    .name = "simulate index",
    .summary = "Write a table from a single-index model",
    .example = "--link tanh --dim 20 --label-noise 0.1 --out table.csv --truth theta.csv",
    .flags = index_flags,
    .create_options = planted_index_simulate_options_create,
    .run = run_index,
    .print = print,
};
