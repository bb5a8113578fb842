#include "commands/commands.h"
#include "inputs.h"
#include "outputs.h"
#include "plots/index_fit.h"
#include "report.h"

#include <math.h>

enum { LISTED_MAX = 40, NAME_WIDTH_MAX = 28 };

static const Flag flags[] = {
    {"response", FLAG_INPUT, "FILE",
     "Take the target from this array, when the table holds the inputs alone"},
    {"out", FLAG_OUTPUT, ".json", "Write the model, for planted predict"},
    {"plot", FLAG_OUTPUT, PLOT_ENDINGS, "Draw the link, the direction and the residuals"},
    {0},
};

static planted_status add_response(const Call *call, planted_table *table) {
    Numbers response;
    TRY(read_signals(call, flag(call, "response"), 1, &response));
    const char *name = flag(call, "target") ? flag(call, "target") : "y";
    planted_matrix column = planted_matrix_f64(response.matrix.data, response.matrix.columns, 1);
    TRY(planted_options_set(call->options, "target", name, &failure));
    return blame(flag(call, "response"),
                 planted_table_add_numbers(table, &name, &column, &failure));
}

static planted_status run(Call *call) {
    planted_table *table = NULL;
    planted_model *model = NULL;
    if (!flag(call, "target") && !flag(call, "response"))
        return WRONG_CALL("--target is required: it names the column to explain");
    TRY(read_table(call, call->arguments[0], false,
                   flag(call, "response") ? NULL : flag(call, "target"), &table));
    if (flag(call, "response")) TRY(add_response(call, table));
    TRY(blame(call->arguments[0], finished(call, planted_index_fit(table, call->options, &model,
                                                                   &call->result, &failure))));
    keep(KEPT_MODEL, model);
    if (flag(call, "out"))
        TRY(planted_model_save(model, output_draft(flag(call, "out")), &failure));
    return flag(call, "plot") ? plot_index_fit(call, flag(call, "plot"), text(call, "finding"))
                              : PLANTED_OK;
}

/* printf pads by bytes, and a name's letters may take several. */
static int letters_in(const char *name) {
    int letters = 0;
    for (; *name; name++)
        letters += (*name & 0xC0) != 0x80;
    return letters;
}

static void print_coefficient(const Call *call, int64_t j, int width) {
    const char *name = planted_result_texts(call->result, "columns", NULL)[j];
    const double *errors = vector(call, "std_error", NULL),
                 *per_sd = vector(call, "direction_per_sd", NULL);
    printf("  %s%*s %11.4g", name, width > letters_in(name) ? width - letters_in(name) : 0, "",
           vector(call, "direction", NULL)[j]);
    if (errors) printf(" %11.3g", errors[j]);
    if (per_sd) printf(" %9.3f", per_sd[j]);
    if (errors && per_sd) {
        const double lower = vector(call, "lower_per_sd", NULL)[j],
                     upper = vector(call, "upper_per_sd", NULL)[j];
        printf("   %6.3f to %6.3f%s", lower, upper, lower > 0 || upper < 0 ? " *" : "");
    }
    putchar('\n');
}

static void print_coefficients(const Call *call) {
    int64_t count = 0, order[LISTED_MAX];
    const char *const *names = planted_result_texts(call->result, "columns", &count);
    const double *per_sd = vector(call, "direction_per_sd", NULL);
    const bool has_errors = vector(call, "std_error", NULL) != NULL;
    const int largest =
        largest_first(per_sd ? per_sd : vector(call, "direction", NULL), count, order, LISTED_MAX);
    int width = 6;
    for (int i = 0; i < largest; i++)
        width = (int)fmin(NAME_WIDTH_MAX, fmax(width, letters_in(names[order[i]])));
    printf("\n  %-*s %11s%s%s%s\n", width, "column", "direction", has_errors ? "  std. error" : "",
           per_sd ? "    per SD" : "", has_errors ? "   95% interval" : "");
    for (int64_t i = 0; i < largest; i++)
        print_coefficient(call, largest == count ? i : order[i], width);
    if (largest < count)
        printf("  ... and %" PRId64 " %s\n", count - largest,
               largest < LISTED_MAX ? "with no weight" : "smaller ones, which --json lists");
    if (has_errors)
        puts("  * the interval, which is for the weight per standard deviation, excludes zero");
    if (text(call, "std_error_withheld"))
        printf("  No standard errors: %s.\n", text(call, "std_error_withheld"));
    putchar('\n');
}

static void print(const Call *call) {
    const double held_out = number(call, "r2_held_out"), linear = number(call, "r2_linear");
    const bool is_spline = same(text(call, "link"), "spline");
    puts(text(call, "finding"));
    print_coefficients(call);
    print_line("R^2", "%.3f%s%s", number(call, "r2"),
               isnan(linear) ? "" : formatted("; linear model %.3f", linear),
               isnan(held_out) ? "" : formatted("; on held-out rows %.3f", held_out));
    if (same(text(call, "family"), "gaussian"))
        print_line("residual SD", "%.4g", number(call, "residual_sd"));
    else
        print_line("family", "%s%s", text(call, "family"),
                   text(call, "success")
                       ? formatted(", for the chance of '%s'", text(call, "success"))
                       : "");
    print_line("link", "%s",
               is_spline
                   ? formatted("spline with %.1f degrees of freedom", number(call, "link_freedom"))
                   : text(call, "link"));
    int64_t outliers = 0;
    planted_result_texts(call->result, "stray_cells", &outliers);
    print_line("rows", "%.0f used%s%s", number(call, "rows"),
               number(call, "rows_dropped") > 0
                   ? formatted("; %.0f dropped for missing values", number(call, "rows_dropped"))
                   : "",
               outliers ? formatted("; %" PRId64 " outlying cell%s left out", outliers,
                                    outliers > 1 ? "s" : "")
                        : "");
}

const Command index_command = {
    .name = "index",
    .arguments = {"TABLE"},
    .summary = "Fit y = link(x . theta) to a table, with an unknown link",
    .example = "airquality.csv --target Ozone --out model.json --plot fit.png",
    .flags = flags,
    .create_options = planted_index_options_create,
    .reads_csv = true,
    .streams = true,
    .run = run,
    .print = print,
};
