#include "commands/commands.h"
#include "outputs.h"
#include "plots/signals.h"
#include "report.h"

enum { DRAWN_MAX = 64 };

static const Flag sample_flags[] = {
    {"latents", FLAG_INPUT, "FILE",
     "Decode these latents, one in each row, instead of random ones"},
    {"out", FLAG_OUTPUT, ARRAY_ENDINGS, "Write one flat signal in each row"},
    {"plot", FLAG_OUTPUT, PLOT_ENDINGS, "Draw the signals, up to 64"},
    SHAPE_FLAG,
    {0},
};

static planted_status plot_samples(const Call *call, const planted_prior *prior,
                                   planted_matrix samples) {
    Signal signals[DRAWN_MAX] = {{0}};
    SignalShape own = shape_of_prior(prior), shape;
    TRY(choose_shape(call, &own, 1, samples.columns, &shape));
    int count = samples.rows < DRAWN_MAX ? (int)samples.rows : DRAWN_MAX;
    for (int i = 0; i < count; i++) {
        double *values = TAKE(double, samples.columns);
        for (int64_t j = 0; j < samples.columns; j++)
            values[j] = planted_matrix_at(&samples, i, j);
        signals[i].values = values;
    }
    return plot_signals(flag(call, "plot"), "Signals drawn from the prior", signals, count, shape);
}

static planted_status run_sample(Call *call) {
    planted_prior *prior = NULL;
    Numbers latents;
    if (!flag(call, "out") && !flag(call, "plot")) return WRONG_CALL("give --out, --plot or both");
    TRY(read_prior(call, call->arguments[0], &prior));
    if (flag(call, "latents")) TRY(read_numbers(call, flag(call, "latents"), &latents));
    TRY(finished(call, planted_prior_sample(prior, flag(call, "latents") ? &latents.matrix : NULL,
                                            call->options, &call->result, &failure)));
    planted_matrix samples = planted_result_matrix(call->result, "samples");
    if (flag(call, "out")) TRY(write_matrix(flag(call, "out"), samples, NULL, 0, NULL));
    return flag(call, "plot") ? plot_samples(call, prior, samples) : PLANTED_OK;
}

static void print_sample(const Call *call) {
    printf("Made %.0f signals of length %.0f\n", number(call, "count"), number(call, "length"));
}

const Command prior_sample_command = {
    .name = "prior sample",
    .arguments = {"PRIOR"},
    .summary = "Draw signals from a prior",
    .example = "decoder.onnx --plot samples.png",
    .flags = sample_flags,
    .create_options = planted_prior_sample_options_create,
    .reads_prior = true,
    .reads_csv = true,
    .bulk_keys = "samples",
    .run = run_sample,
    .print = print_sample,
};
