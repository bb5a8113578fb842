#include "commands/spike_report.h"

#include "components.h"
#include "report.h"

#include <math.h>

enum { COMPONENTS_PRINTED_MAX = 20 };

/* JSON has an object for each method, where the result has a column for each figure. */
void list_comparison(Call *call) {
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

static const char *cosine_text(double cosine) {
    return isnan(cosine) ? "-" : formatted("%.3f", cosine);
}

static void print_component(const Call *call, int position) {
    const Component c = component_at(call, position);
    printf("  %9d %10.4g", position + 1, c.amplitude);
    if (text(call, "verdict"))
        printf(" %9s", isnan(c.p_value) ? "-" : p_value_words(c.p_value, ""));
    if (vector(call, "predicted_cosines", NULL)) printf(" %17s", cosine_text(c.predicted_cosine));
    if (c.structure) printf(" %10s", c.structure);
    if (flag(call, "truth"))
        printf(" %7s %10s", cosine_text(c.cosine), c.match ? formatted("%d", c.match) : "-");
    puts(c.doubtful ? "  not a finding" : "");
}

static void print_components(const Call *call) {
    const int count = component_count(call);
    printf("\n  component  amplitude%s%s%s%s\n", text(call, "verdict") ? "   p-value" : "",
           vector(call, "predicted_cosines", NULL) ? "  predicted cosine" : "",
           text(call, "structure") ? "  structure" : "",
           flag(call, "truth") ? "  cosine  truth row" : "");
    for (int j = 0; j < count && j < COMPONENTS_PRINTED_MAX; j++)
        print_component(call, j);
    if (count > COMPONENTS_PRINTED_MAX)
        printf("  and %d more, which --json lists\n", count - COMPONENTS_PRINTED_MAX);
}

/* A structure that was fitted to noise is not printed. */
static void print_structure(const Call *call) {
    const char *structure = text(call, "structure"), *asked = flag(call, "structure");
    if (!structure || is_no_finding(call)) return;
    print_line("structure", "%s%s", structure,
               asked && !same(asked, "auto") ? ", as asked"
               : same(structure, "none")     ? " that the data support"
                                             : ", learned from the data");
}

static void print_score(const Call *call, const char *label, const char *key) {
    const double pca = number(call, formatted("pca_%s", key)),
                 average = number(call, formatted("average_%s", key));
    print_line(label, "%.3f%s", number(call, key),
               !isnan(pca)       ? formatted(" (PCA: %.3f)", pca)
               : !isnan(average) ? formatted(" (average: %.3f)", average)
                                 : "");
}

void print_recovery(const Call *call) {
    const int count = component_count(call);
    puts(text(call, "finding"));
    print_data(call);
    print_line("method", "%s, on the %s model", text(call, "method"), text(call, "model"));
    if (count == 1) print_structure(call);
    if (basis_meaning(call)) print_line("basis", "%s", basis_meaning(call));
    if (text(call, "test") && !same(text(call, "test"), "none"))
        print_line("tested by", "%s", text(call, "test"));
    if (count == 1 && !is_no_finding(call))
        print_line("amplitude", "%.4g", number(call, "amplitude"));
    print_line("noise", "%.4g; %s", number(call, "noise"), text(call, "noise_summary"));
    if (count == 1 && number(call, "predicted_cosine") > 0)
        print_line("predicted cosine", "%.3f%s", number(call, "predicted_cosine"),
                   same(text(call, "verdict"), "no_signal") ? ", if there is a spike at all" : "");
    if (flag(call, "truth") && count > 0) print_score(call, "cosine with truth", "cosine");
    if (flag(call, "truth") && count > 1) print_score(call, "cosine of the span", "span_cosine");
    if (flag(call, "with-pca") && count == 1 && vector(call, "pca_estimate", NULL))
        print_line("cosine with PCA", "%.3f", number(call, "pca_agreement"));
    print_line("work", "%.0f passes over the data, %.3f s", number(call, "data_passes"),
               number(call, "seconds"));
    if (count > 1) print_components(call);
    if (flag(call, "compare")) print_comparison(call);
}
