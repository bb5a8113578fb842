#include "commands/commands.h"
#include "commands/denoising.h"
#include "outputs.h"
#include "plots/signals.h"
#include "report.h"
#include "team.h"

#include <math.h>

static const Flag flags[] = {
    {"prior", FLAG_INPUT, "FILE", "What the spike should look like"},
    {"out", FLAG_OUTPUT, ARRAY_ENDINGS, "Write the estimate, with its amplitude"},
    {"uncertainty", FLAG_OUTPUT, ARRAY_ENDINGS,
     "Write each coordinate's expected error, as a standard deviation"},
    SCORES_FLAG,
    DENOISED_FLAG,
    {"save", FLAG_OUTPUT, ".safetensors", "Save the recovery, to apply it to new samples"},
    {"plot", FLAG_OUTPUT, PLOT_ENDINGS,
     "Draw the estimate beside PCA's, or a steady signal beside the average"},
    {0},
};

typedef struct {
    Numbers data, background, truth;
    planted_prior *prior;
    SignalShape shape, drawn_shape;
} Recovery;

static const char *score_note(double value) {
    return isnan(value) ? NULL : formatted("cosine %.2f", value);
}

static planted_status read_inputs(const Call *call, Recovery *r) {
    TRY(read_prior(call, flag(call, "prior"), &r->prior));
    TRY(read_samples(call, call->arguments[0], &r->data));
    if (flag(call, "background"))
        TRY(read_samples_like(call, flag(call, "background"), &r->data, &r->background));
    const int64_t n = r->data.matrix.columns;
    if (flag(call, "truth"))
        TRY(read_signals_of_length(call, flag(call, "truth"), n, &r->truth));
    SignalShape known[] = {shape_of_row(&r->data),
                           r->prior ? shape_of_prior(r->prior) : (SignalShape){0}, r->truth.shape};
    /* The truth only scores a result, so its shape must not change one. */
    TRY(choose_shape(call, known, COUNT_OF(known) - 1, n, &r->shape));
    return choose_shape(call, known, COUNT_OF(known), n, &r->drawn_shape);
}

static int64_t share_start(int64_t rows, int rank) {
    const int64_t step = rows >= team.size * PLANTED_SHARE_ROWS ? PLANTED_SHARE_ROWS : 1;
    return rank == team.size ? rows : rows / step * rank / team.size * step;
}

static planted_status set_options(const Call *call, const Recovery *r) {
    planted_options *options = call->options;
    if (r->data.matrix.columns > 0)
        TRY(planted_options_set(options, "shape", shape_words(r->shape), &failure));
    if (flag(call, "plot") && !same(flag(call, "strength"), "steady"))
        TRY(planted_options_set(options, "with-pca", "true", &failure));
    if (flag(call, "background"))
        TRY(planted_options_set_input(options, "background", &r->background.matrix, &failure));
    return flag(call, "truth")
               ? planted_options_set_input(options, "truth", &r->truth.matrix, &failure)
               : PLANTED_OK;
}

/* Under MPI each rank reads only its own run of the rows. */
static planted_status recover(Call *call, const Recovery *r) {
    planted_matrix rows = r->data.matrix;
    if (team.size == 1) return recover_and_save(call, &r->data, &rows, 0, NULL, r->prior);
    if (rows.rows < team.size) return WRONG_DATA("there are more ranks than rows");
    const int64_t first = share_start(rows.rows, team.rank);
    rows.rows = share_start(rows.rows, team.rank + 1) - first;
    rows.data =
        (const char *)rows.data + first * rows.row_stride * (rows.type == PLANTED_FLOAT32 ? 4 : 8);
    return recover_and_save(call, &r->data, &rows, first, team_sum, r->prior);
}

/* JSON has an object for each method, where the result has a column for each figure. */
static void list_comparison(Call *call) {
    static const char *const figures[] = {"cosine", "agreement", "amplitude", "seconds"};
    int64_t count = 0;
    const char *const *methods = planted_result_texts(call->result, "comparison_method", &count);
    json_t *list = must(json_array());
    for (int64_t i = 0; i < count; i++) {
        json_t *entry = must(json_pack("{s:s}", "method", methods[i]));
        for (int f = 0; f < COUNT_OF(figures); f++)
            json_object_set_new(
                entry, figures[f],
                json_from_number(vector(call, formatted("comparison_%s", figures[f]), NULL)[i]));
        json_array_append_new(list, entry);
    }
    json_object_set_new(call->extra, "comparison", list);
}

static bool is_no_finding(const Call *call) {
    return same(text(call, "verdict"), "no_signal") || same(text(call, "verdict"), "undecided");
}

/* The noise model, unless it is the plain one, and every warning. */
static Captions captions(const Call *call) {
    int64_t count = 0, used = 0;
    const char *const *warnings = planted_result_texts(call->result, "warnings", &count);
    const char **remarks = TAKE(const char *, count + 2);
    if (!same(text(call, "noise_summary"), "white"))
        remarks[used++] = formatted("Noise: %s", text(call, "noise_summary"));
    if (number(call, "missing_cells") > 0)
        remarks[used++] = formatted("Missing cells: %.0f", number(call, "missing_cells"));
    for (int64_t i = 0; i < count; i++)
        remarks[used++] = formatted("Warning: %s", warnings[i]);
    return (Captions){text(call, "finding"), remarks, used};
}

static planted_status plot(const Call *call, const Recovery *r) {
    const bool empty = is_no_finding(call);
    const double *estimate = vector(call, "estimate", NULL),
                 *average = vector(call, "average", NULL),
                 predicted = number(call, "predicted_cosine");
    int64_t compared = 0;
    const char *const *methods = planted_result_texts(call->result, "comparison_method", &compared);
    const planted_matrix estimates = planted_result_matrix(call->result, "comparison_estimates");
    Signal *signals = TAKE(Signal, compared + 3);
    int count = 0;
    if (flag(call, "truth"))
        signals[count++] = (Signal){.title = "Truth", .values = r->truth.matrix.data};
    if (average)
        signals[count++] = (Signal){"Average", score_note(number(call, "average_cosine")), average,
                                    .doubtful = empty};
    if (vector(call, "pca_estimate", NULL))
        signals[count++] = (Signal){"PCA", score_note(number(call, "pca_cosine")),
                                    vector(call, "pca_estimate", NULL), .doubtful = empty};
    for (int64_t i = 1; i < compared; i++)
        if (!same(methods[i], "pca"))
            signals[count++] =
                (Signal){methods[i], score_note(vector(call, "comparison_cosine", NULL)[i]),
                         (const double *)estimates.data + i * estimates.columns, .doubtful = empty};
    const char *note = score_note(number(call, "cosine"));
    if (!note && predicted > 0) note = formatted("predicted cosine %.2f", predicted);
    signals[count++] =
        empty
            ? (Signal){"Not a finding",
                       same(text(call, "verdict"), "undecided") ? "noise may give this"
                                                                : "noise alone gives this",
                       estimate, .doubtful = true, .beside = average}
            : (Signal){formatted("Estimate (%s)", text(call, "method")), note, estimate,
                       predicted > 0 ? vector(call, "uncertainty", NULL) : NULL, .beside = average};
    return plot_signals(flag(call, "plot"), captions(call), signals, count, r->drawn_shape);
}

static planted_status run(Call *call) {
    Recovery r = {0};
    TRY(read_inputs(call, &r));
    TRY(set_options(call, &r));
    TRY(ask_for_samples(call));
    TRY(blame(call->arguments[0], finished(call, recover(call, &r))));
    if (team.rank > 0) return PLANTED_OK;
    if (flag(call, "out") && (!flag(call, "components") || same(flag(call, "components"), "1")))
        TRY(write_vector(flag(call, "out"), planted_result_matrix(call->result, "estimate")));
    else if (flag(call, "out"))
        TRY(write_matrix(flag(call, "out"), planted_result_matrix(call->result, "estimates"), NULL,
                         0, NULL));
    if (flag(call, "uncertainty")) {
        if (!vector(call, "uncertainty", NULL))
            return WRONG_CALL("--method %s gives no uncertainty here; use auto",
                              text(call, "method"));
        TRY(write_vector(flag(call, "uncertainty"),
                         planted_result_matrix(call->result, "uncertainty")));
    }
    TRY(write_samples(call, &r.data));
    if (flag(call, "compare")) list_comparison(call);
    return flag(call, "plot") ? plot(call, &r) : PLANTED_OK;
}

static void print_comparison(const Call *call) {
    const char *key = flag(call, "truth") ? "cosine" : "agreement";
    size_t position = 0;
    json_t *entry = NULL;
    printf("\n  %-8s %22s %10s %9s\n", "method",
           flag(call, "truth") ? "cosine with truth"
                               : formatted("cosine with %s", text(call, "method")),
           "amplitude", "seconds");
    json_array_foreach (json_object_get(call->extra, "comparison"), position, entry) {
        printf("  %-8s %22.3f %10.3g %9.3f\n", json_string_value(json_object_get(entry, "method")),
               json_number_value(json_object_get(entry, key)),
               json_number_value(json_object_get(entry, "amplitude")),
               json_number_value(json_object_get(entry, "seconds")));
    }
}

static void print_data(const Call *call) {
    const double missing = number(call, "missing_cells"),
                 background = number(call, "background_rows");
    print_line(
        "data", "%.0f %s of %.0f columns%s%s", number(call, "samples"),
        same(text(call, "model"), "wigner") ? "rows" : "samples", number(call, "columns"),
        missing > 0 ? formatted(", with %.0f missing cell%s", missing, missing > 1 ? "s" : "") : "",
        background > 0 ? formatted("; %.0f of background", background) : "");
}

static void print(const Call *call) {
    puts(text(call, "finding"));
    print_data(call);
    print_line("method", "%s, on the %s model", text(call, "method"), text(call, "model"));
    if (text(call, "test") && !same(text(call, "test"), "none"))
        print_line("tested by", "%s", text(call, "test"));
    if (!is_no_finding(call)) print_line("amplitude", "%.4g", number(call, "amplitude"));
    print_line("noise", "%.4g; %s", number(call, "noise"), text(call, "noise_summary"));
    if (number(call, "predicted_cosine") > 0)
        print_line("predicted cosine", "%.3f", number(call, "predicted_cosine"));
    const double pca = number(call, "pca_cosine"), average = number(call, "average_cosine");
    if (flag(call, "truth"))
        print_line("cosine with truth", "%.3f%s", number(call, "cosine"),
                   !isnan(pca)       ? formatted(" (PCA: %.3f)", pca)
                   : !isnan(average) ? formatted(" (average: %.3f)", average)
                                     : "");
    if (flag(call, "with-pca") && vector(call, "pca_estimate", NULL))
        print_line("cosine with PCA", "%.3f", number(call, "pca_agreement"));
    print_line("work", "%.0f passes over the data, %.3f s", number(call, "data_passes"),
               number(call, "seconds"));
    if (flag(call, "compare")) print_comparison(call);
}

const Command spike_command = {
    .name = "spike",
    .arguments = {"DATA"},
    .summary = "Recover a rank-one signal from a noisy matrix",
    .example = "samples.npy --prior decoder.onnx --out spike.npy --plot spike.png",
    .flags = flags,
    .create_options = planted_spike_options_create,
    .reads_prior = true,
    .reads_csv = true,
    .streams = true,
    .uses_team = true,
    .run = run,
    .print = print,
};
