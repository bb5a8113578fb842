#include "commands/commands.h"
#include "outputs.h"
#include "plots/signals.h"
#include "report.h"
#include "samples.h"

#include <math.h>

enum { DRAWN_MAX = 64 };

static const Flag fit_flags[] = {
    {"out", FLAG_OUTPUT, ".safetensors", "Write the prior; required"},
    {"groups", FLAG_INPUT, "FILE",
     "A label for each example's source, such as a person, so that whole sources are held out; or "
     "the name of a column of CSV examples"},
    {0},
};

static planted_status run_fit(Call *call) {
    Numbers examples;
    planted_matrix groups;
    planted_prior *prior = NULL;
    if (!flag(call, "out")) return WRONG_CALL("--out is required");
    const char *labels = flag(call, "groups");
    TRY(labels ? read_grouped(call, call->arguments[0], labels, &examples, &groups)
               : read_examples(call, call->arguments[0], &examples));
    if (labels) TRY(planted_options_set_input(call->options, "groups", &groups, &failure));
    if (!flag(call, "shape"))
        TRY(planted_options_set(call->options, "shape", shape_words(shape_of_row(&examples)),
                                &failure));
    TRY(blame(call->arguments[0],
              finished(call, planted_prior_fit(&examples.matrix, call->options, &prior,
                                               &call->result, &failure))));
    return write_prior(flag(call, "out"), keep(KEPT_PRIOR, prior));
}

static planted_status run_info(Call *call) {
    planted_prior *prior = NULL;
    TRY(read_prior(call, call->arguments[0], &prior));
    return finished(call, planted_prior_describe(prior, &call->result, &failure));
}

static void print_info(const Call *call) {
    const char *kind = text(call, "kind"), *layers = "";
    int64_t axes = 0, count = 0;
    const double *extents = vector(call, "shape", &axes), examples = number(call, "examples");
    SignalShape shape = {.axes = (int)axes};
    for (int axis = 0; axis < axes; axis++)
        shape.extent[axis] = (int64_t)extents[axis];
    const char *const *names = planted_result_texts(call->result, "layers", &count);
    for (int64_t i = 0; i < count; i++)
        layers = formatted("%s%s%s", layers,
                           i == 0  ? ""
                           : i % 4 ? ", "
                                   : formatted(",\n%22s", ""),
                           names[i]);

    if (same(kind, "mixture"))
        printf("A mixture of %.0f Gaussians of rank %.0f\n", number(call, "clusters"),
               number(call, "rank"));
    else
        printf("%s with %.0f weights\n",
               same(kind, "vae")       ? "A VAE decoder"
               : same(kind, "decoder") ? "A decoder"
                                       : "A bias-free ReLU network",
               number(call, "weights"));
    print_line("signal shape", "%s", shape_words(shape));
    if (count) print_line("layers", "%s", layers);
    if (!isnan(examples)) print_line("examples", "%.0f", examples);
    print_line("misfit", "%.3f of a signal's energy (%s)", number(call, "misfit"),
               isnan(examples) ? "assumed" : "measured on held-out examples");
}

static void print_fit(const Call *call) {
    const char *hold_out = text(call, "hold_out");
    print_info(call);
    if (same(hold_out, "groups"))
        print_line("held out", "whole groups, of which there are %.0f", number(call, "groups"));
    else
        print_line("held out", "%s",
                   same(hold_out, "runs") ? "runs of neighbouring rows" : "random rows");
    if (number(call, "shifts") > 0)
        print_line("shifts", "up to %.0f places", number(call, "shifts"));
}

const Command prior_fit_command = {
    .name = "prior fit",
    .arguments = {"EXAMPLES"},
    .summary = "Learn a prior from example signals, one in each row",
    .example = "examples.npy --out prior.safetensors",
    .flags = fit_flags,
    .create_options = planted_prior_fit_options_create,
    .reads_csv = true,
    .reads_samples = true,
    .run = run_fit,
    .print = print_fit,
};

const Command prior_info_command = {
    .name = "prior info",
    .arguments = {"PRIOR"},
    .summary = "Describe a prior",
    .example = "prior.safetensors",
    .reads_prior = true,
    .run = run_info,
    .print = print_info,
};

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
    return plot_signals(flag(call, "plot"), (Captions){.heading = "Signals drawn from the prior"},
                        signals, count, shape);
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
    .run = run_sample,
    .print = print_sample,
};
