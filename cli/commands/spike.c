#include "commands/commands.h"
#include "outputs.h"
#include "plots/signals.h"
#include "report.h"
#include "team.h"

#include <math.h>

static const Flag flags[] = {
    {"prior", FLAG_INPUT, "FILE", "What the spike should look like: .onnx, .safetensors or .npz"},
    {"background", FLAG_INPUT, "FILE",
     "Rows of the noise alone, such as blanks or baselines: they teach the noise, and give an "
     "exact test"},
    {"out", FLAG_OUTPUT, ARRAY_ENDINGS, "Write the estimate, with its amplitude"},
    {"uncertainty", FLAG_OUTPUT, ARRAY_ENDINGS,
     "Write each coordinate's expected error, as a standard deviation"},
    {"plot", FLAG_OUTPUT, PLOT_ENDINGS,
     "Draw the estimate beside PCA's, or a steady signal beside the average"},
    {"compare", FLAG_SWITCH, NULL, "Also run every other method that applies"},
    {"truth", FLAG_INPUT, "FILE", "The true spike, to score the estimates against"},
    {0},
};

enum { RIVALS_MAX = 12 };

typedef struct {
    Numbers data, background, truth;
    planted_prior *prior;
    SignalShape shape, drawn_shape;
    Signal rivals[RIVALS_MAX];
    int rival_count;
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

/* NaN without a truth. */
static double score(const Recovery *r, const double *estimate) {
    return r->truth.matrix.data
               ? fabs(cosine(estimate, r->truth.matrix.data, r->truth.matrix.columns))
               : NAN;
}

static const char *score_note(double value) {
    return isnan(value) ? NULL : formatted("cosine %.2f", value);
}

static planted_status read_inputs(const Call *call, Recovery *r) {
    TRY(read_prior(call, flag(call, "prior"), &r->prior));
    TRY(read_samples(call, call->arguments[0], &r->data));
    if (flag(call, "background"))
        TRY(read_samples_like(call, flag(call, "background"), &r->data, &r->background));
    const int64_t n = r->data.matrix.columns;
    if (flag(call, "truth")) TRY(read_signal(call, flag(call, "truth"), n, &r->truth));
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

/* Under MPI each rank reads only its own run of the rows. */
static planted_status recover(const Recovery *r, bool uses_background, planted_options *options,
                              planted_result **result) {
    planted_matrix rows = r->data.matrix;
    const planted_matrix *background =
        uses_background && r->background.shape.axes ? &r->background.matrix : NULL;
    if (rows.columns > 0)
        TRY(planted_options_set(options, "shape", shape_words(r->shape), &failure));
    if (team.size == 1)
        return planted_spike_recover_against(&rows, background, r->prior, options, result,
                                             &failure);
    if (rows.rows < team.size) return WRONG_DATA("there are more ranks than rows");
    /* Ranks that round differently would take different numbers of passes. */
    const double kernels = (double)strlen(planted_kernels());
    double moments[] = {kernels, kernels * kernels};
    team_sum(NULL, moments, COUNT_OF(moments));
    if (moments[0] * moments[0] != team.size * moments[1])
        return WRONG_CALL(
            "the ranks' processors differ; set PLANTED_KERNELS to kernels that all have");
    const int64_t first = share_start(rows.rows, team.rank);
    rows.rows = share_start(rows.rows, team.rank + 1) - first;
    rows.data =
        (const char *)rows.data + first * rows.row_stride * (rows.type == PLANTED_FLOAT32 ? 4 : 8);
    return planted_spike_recover_share_against(&rows, first, team_sum, NULL, background, r->prior,
                                               options, result, &failure);
}

/* PCA is shown as people run it, without what is known of the noise. */
static bool knows_noise(const char *method) {
    return !same(method, "pca");
}

/* Another method's defaults, on the same preparation of the data. */
static planted_status options_for(const Call *call, const char *method, planted_options **options) {
    *options = keep(KEPT_OPTIONS, planted_spike_options_create());
    TRY(forward_flags(call, "model|noise|no-center|column-noise|seed|threads", *options));
    if (knows_noise(method))
        TRY(forward_flags(call, "noise-model|row-noise|keep-outliers", *options));
    if (same(method, "sparse")) TRY(forward_flags(call, "sparsity", *options));
    return planted_options_set(*options, "method", method, &failure);
}

static void list_in_comparison(Call *call, const Recovery *r, const planted_result *result) {
    const double *estimate = planted_result_vector(result, "estimate", NULL);
    double agreement =
        fabs(cosine(estimate, vector(call, "estimate", NULL), r->data.matrix.columns));
    json_array_append_new(json_object_get(call->extra, "comparison"),
                          json_pack("{s:s, s:o, s:o, s:f, s:f}", "method",
                                    planted_result_text(result, "method"), "cosine",
                                    json_from_number(score(r, estimate)), "agreement",
                                    json_from_number(agreement), "amplitude",
                                    planted_result_number(result, "amplitude"), "seconds",
                                    planted_result_number(result, "seconds")));
}

static planted_status run_rival(Call *call, Recovery *r, const char *method) {
    planted_options *options = NULL;
    planted_result *result = NULL;
    int64_t n = 0;
    if (same(method, text(call, "method"))) return PLANTED_OK;
    TRY(options_for(call, method, &options));
    TRY(recover(r, knows_noise(method), options, &result));
    const double *found = planted_result_vector(keep(KEPT_RESULT, result), "estimate", &n);
    double *aligned = TAKE(double, n),
           sign = copysign(1, cosine(found, vector(call, "estimate", NULL), n));
    for (int64_t i = 0; i < n; i++)
        aligned[i] = sign * found[i];
    r->rivals[r->rival_count++] = (Signal){same(method, "pca") ? "PCA" : method,
                                           score_note(score(r, found)), .values = aligned};
    if (same(method, "pca") && flag(call, "truth")) add_number(call, "pca_cosine", score(r, found));
    if (flag(call, "compare")) list_in_comparison(call, r, result);
    return PLANTED_OK;
}

static planted_status add_average(Call *call, Recovery *r) {
    const double *average = vector(call, "average", NULL);
    r->rivals[r->rival_count++] =
        (Signal){"Average", score_note(score(r, average)), .values = average};
    if (flag(call, "truth")) add_number(call, "average_cosine", score(r, average));
    return PLANTED_OK;
}

static planted_status run_rivals(Call *call, Recovery *r) {
    static const struct {
        const char *method, *kinds; /* of prior that it suits; NULL for any or none */
    } rivals[] = {{"pca", NULL},
                  {"amp", "homogeneous|decoder|vae|mixture"},
                  {"map", "homogeneous|decoder|vae"},
                  {"mm", "homogeneous"},
                  {"lbfgs", "homogeneous"},
                  {"descent", "homogeneous"},
                  {"power", "homogeneous|decoder|vae"},
                  {"lamp", "homogeneous|decoder|vae|mixture"},
                  {"nonneg", NULL},
                  {"sparse", NULL},
                  {"mean", "homogeneous|decoder|vae|mixture"}};
    if (vector(call, "average", NULL)) return add_average(call, r);
    if (!flag(call, "compare"))
        return flag(call, "truth") || flag(call, "plot") ? run_rival(call, r, "pca") : PLANTED_OK;
    planted_result *about = NULL;
    if (r->prior) TRY(planted_prior_describe(r->prior, &about, &failure));
    const char *kind = about ? planted_result_text(keep(KEPT_RESULT, about), "kind") : "none";
    json_object_set_new(call->extra, "comparison", json_array());
    list_in_comparison(call, r, call->result);
    for (int i = 0; i < COUNT_OF(rivals); i++)
        if (!rivals[i].kinds || listed(rivals[i].kinds, kind))
            TRY(run_rival(call, r, rivals[i].method));
    return PLANTED_OK;
}

static bool is_no_finding(const Call *call) {
    return same(text(call, "verdict"), "no_signal") || same(text(call, "verdict"), "undecided");
}

static const char *finding(const Call *call) {
    const char *verdict = text(call, "verdict"),
               *signal = same(text(call, "strength"), "steady") ? "steady signal" : "spike";
    if (!verdict)
        return "An estimate, untested: only --method auto checks that there is a spike at all";
    if (same(verdict, "undecided")) return "Undecided: no test is valid in this noise";
    const double p = number(call, "p_value");
    const char *evidence = p < 2e-3 ? "p < 0.002" : formatted("p = %.2g", p);
    if (same(verdict, "no_signal"))
        return formatted("No signal: these data look like pure noise (%s)", evidence);
    return formatted(same(verdict, "found") ? "Found a %s (%s)"
                                            : "Found a %s that is unlike the prior (%s)",
                     signal, evidence);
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
    return (Captions){finding(call), remarks, used};
}

static planted_status plot(const Call *call, const Recovery *r) {
    const bool empty = is_no_finding(call);
    const double *estimate = vector(call, "estimate", NULL),
                 *average = vector(call, "average", NULL),
                 predicted = number(call, "predicted_cosine");
    Signal signals[RIVALS_MAX + 2];
    int count = 0;
    if (flag(call, "truth"))
        signals[count++] = (Signal){.title = "Truth", .values = r->truth.matrix.data};
    for (int i = 0; i < r->rival_count; i++) {
        signals[count] = r->rivals[i];
        signals[count++].doubtful = empty;
    }
    const char *note = score_note(score(r, estimate));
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
    planted_options *options = call->options;
    if (flag(call, "compare") && flag(call, "sparsity") && !flag(call, "method"))
        TRY(options_for(call, "auto", &options));
    if (flag(call, "compare") && same(flag(call, "strength"), "steady"))
        return WRONG_CALL("--compare applies only with --strength varying; --plot and --truth "
                          "compare with the average");
    TRY(read_inputs(call, &r));
    TRY(blame(call->arguments[0], finished(call, recover(&r, true, options, &call->result))));
    TRY(run_rivals(call, &r));
    if (team.rank > 0) return PLANTED_OK;
    if (flag(call, "out"))
        TRY(write_vector(flag(call, "out"), planted_result_matrix(call->result, "estimate")));
    if (flag(call, "uncertainty")) {
        if (!vector(call, "uncertainty", NULL))
            return WRONG_CALL("--method %s gives no uncertainty here; use auto",
                              text(call, "method"));
        TRY(write_vector(flag(call, "uncertainty"),
                         planted_result_matrix(call->result, "uncertainty")));
    }
    if (flag(call, "truth")) add_number(call, "cosine", score(&r, vector(call, "estimate", NULL)));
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
    puts(finding(call));
    print_data(call);
    print_line("method", "%s, on the %s model", text(call, "method"), text(call, "model"));
    if (text(call, "test") && !same(text(call, "test"), "none"))
        print_line("tested by", "%s", text(call, "test"));
    if (!is_no_finding(call)) print_line("amplitude", "%.4g", number(call, "amplitude"));
    print_line("noise", "%.4g; %s", number(call, "noise"), text(call, "noise_summary"));
    if (number(call, "predicted_cosine") > 0)
        print_line("predicted cosine", "%.3f", number(call, "predicted_cosine"));
    json_t *own = json_object_get(call->extra, "cosine"),
           *pca = json_object_get(call->extra, "pca_cosine"),
           *average = json_object_get(call->extra, "average_cosine");
    if (own)
        print_line("cosine with truth", "%.3f%s", json_number_value(own),
                   pca       ? formatted(" (PCA: %.3f)", json_number_value(pca))
                   : average ? formatted(" (average: %.3f)", json_number_value(average))
                             : "");
    print_line("work", "%.0f passes over the data, %.3f s", number(call, "data_passes"),
               number(call, "seconds"));
    if (flag(call, "compare")) print_comparison(call);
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
    .streams = true,
    .uses_team = true,
    .bulk_keys = "estimate|uncertainty|column_means|background_means|score_weights|average",
    .run = run,
    .print = print,
};
