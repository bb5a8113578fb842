#include "commands/commands.h"
#include "outputs.h"
#include "plots/signals.h"
#include "report.h"

#include <math.h>

static const Flag flags[] = {
    {"prior", FLAG_INPUT, "FILE", "What the spike should look like: .onnx, .safetensors or .npz"},
    {"out", FLAG_OUTPUT, ARRAY_ENDINGS, "Write the estimate, with its amplitude"},
    {"plot", FLAG_OUTPUT, PLOT_ENDINGS, "Draw the estimate beside PCA's"},
    {"truth", FLAG_INPUT, "FILE", "The true spike, to score the estimate and PCA against"},
    SHAPE_FLAG,
    {0},
};

typedef struct {
    Numbers data, truth;
    planted_prior *prior;
    SignalShape shape;
    const double *estimate, *pca;
} Recovery;

static double cosine(const double *a, const double *b, int64_t n) {
    double along = 0, a_energy = 0, b_energy = 0;
    for (int64_t i = 0; i < n; i++) {
        along += a[i] * b[i];
        a_energy += a[i] * a[i];
        b_energy += b[i] * b[i];
    }
    return along / sqrt(a_energy) / sqrt(b_energy);
}

static planted_status read_inputs(const Call *call, Recovery *r) {
    TRY(read_prior(call, flag(call, "prior"), &r->prior));
    TRY(read_numbers(call, call->arguments[0], &r->data));
    const int64_t n = r->data.matrix.columns;
    if (flag(call, "truth")) TRY(read_signal(call, flag(call, "truth"), n, &r->truth));
    SignalShape known[] = {shape_of_row(&r->data), r->truth.shape,
                           r->prior ? shape_of_prior(r->prior) : (SignalShape){0}};
    return choose_shape(call, known, COUNT_OF(known), n, &r->shape);
}

/* PCA on the same preparation of the data, signed like the estimate. */
static planted_status run_pca(const Call *call, Recovery *r) {
    static const char *const shared[] = {"model", "noise", "column-noise", "seed", "threads"};
    planted_options *options = keep(KEPT_OPTIONS, planted_spike_options_create());
    planted_result *result = NULL;
    int64_t n = 0;
    for (int i = 0; i < COUNT_OF(shared); i++)
        if (flag(call, shared[i]))
            TRY(planted_options_set(options, shared[i], flag(call, shared[i]), &failure));
    if (flag(call, "no-center")) TRY(planted_options_set(options, "center", "false", &failure));
    TRY(planted_options_set(options, "method", "pca", &failure));
    TRY(planted_spike_recover(&r->data.matrix, NULL, options, &result, &failure));
    const double *found = planted_result_vector(keep(KEPT_RESULT, result), "estimate", &n);
    double *pca = TAKE(double, n), sign = copysign(1, cosine(found, r->estimate, n));
    for (int64_t i = 0; i < n; i++)
        pca[i] = sign * found[i];
    r->pca = pca;
    return PLANTED_OK;
}

static const char *score(Call *call, const Recovery *r, const char *key, const double *estimate) {
    if (!r->truth.matrix.data) return NULL;
    double value = fabs(cosine(estimate, r->truth.matrix.data, r->truth.matrix.columns));
    json_object_set_new(call->extra, key, json_from_number(value));
    return formatted("cosine %.2f", value);
}

static planted_status run(Call *call) {
    Recovery r = {0};
    TRY(read_inputs(call, &r));
    TRY(blame(call->arguments[0],
              finished(call, planted_spike_recover(&r.data.matrix, r.prior, call->options,
                                                   &call->result, &failure))));
    r.estimate = vector(call, "estimate", NULL);
    if (flag(call, "out"))
        TRY(write_vector(flag(call, "out"), planted_result_matrix(call->result, "estimate")));

    Signal signals[3];
    int count = 0;
    const char *note = score(call, &r, "cosine", r.estimate);
    if (flag(call, "truth"))
        signals[count++] = (Signal){.title = "Truth", .values = r.truth.matrix.data};
    if ((flag(call, "truth") || flag(call, "plot")) && !same(text(call, "method"), "pca")) {
        TRY(run_pca(call, &r));
        signals[count++] =
            (Signal){.title = "PCA", .note = score(call, &r, "pca_cosine", r.pca), .values = r.pca};
    }
    signals[count++] = (Signal){.title = formatted("Estimate (%s)", text(call, "method")),
                                .note = note,
                                .values = r.estimate};
    return flag(call, "plot") ? plot_signals(flag(call, "plot"), NULL, signals, count, r.shape)
                              : PLANTED_OK;
}

static void print(const Call *call) {
    printf("Spike recovery by %s, %s model\n", text(call, "method"), text(call, "model"));
    print_line("amplitude", "%.4g", number(call, "amplitude"));
    print_line("noise", "%.4g", number(call, "noise"));
    json_t *own = json_object_get(call->extra, "cosine"),
           *pca = json_object_get(call->extra, "pca_cosine");
    if (own)
        print_line("cosine with truth", "%.3f%s", json_number_value(own),
                   pca ? formatted(" (PCA: %.3f)", json_number_value(pca)) : "");
    print_line("work", "%.0f passes over the data, %.3f s", number(call, "data_passes"),
               number(call, "seconds"));
}

const Command spike_command = {
    .name = "spike",
    .arguments = {"DATA"},
    .summary = "Recover a rank-one signal from a noisy matrix (.npy or CSV)",
    .example = "samples.npy --prior decoder.onnx --out spike.npy --plot spike.png",
    .flags = flags,
    .create_options = planted_spike_options_create,
    .reads_prior = true,
    .reads_csv = true,
    .bulk_keys = "estimate",
    .run = run,
    .print = print,
};
