#include "commands/index_report.h"

#include "report.h"

#include <math.h>

/* Of an image or a spectrum, only a few cells are listed. */
enum { LISTED_MAX = 40, LISTED_CELLS = 8, NAME_WIDTH_MIN = 6, NAME_WIDTH_MAX = 28 };

/* printf pads by bytes, and a name's letters may take several. */
static int letters_in(const char *name) {
    int letters = 0;
    for (; *name; name++)
        letters += (*name & 0xC0) != 0x80;
    return letters;
}

static int widened(int width, const char *name) {
    return (int)fmin(NAME_WIDTH_MAX, fmax(width, letters_in(name)));
}

static void print_name(const char *name, int width) {
    printf("  %s%*s", name, width > letters_in(name) ? width - letters_in(name) : 0, "");
}

/* The keys of an estimate and its interval, and the value that stands for no effect. */
typedef struct {
    const char *value, *lower, *upper;
    double null;
} Estimate;

static void print_heading(const Call *call, Estimate estimate, const char *title) {
    printf(" %11s%s", title,
           vector(call, estimate.lower, NULL) ? "         95% interval     " : "");
}

static void print_estimate(const Call *call, Estimate estimate, int64_t j) {
    const double *lower = vector(call, estimate.lower, NULL),
                 *upper = vector(call, estimate.upper, NULL);
    printf(" %11.4g", vector(call, estimate.value, NULL)[j]);
    if (!lower) return;
    if (isnan(lower[j]))
        printf("%16s%10s", "none", "");
    else
        printf(" %10.3g to %-9.3g %s", lower[j], upper[j],
               lower[j] > estimate.null || upper[j] < estimate.null ? "*" : " ");
}

static const char *outcome(const Call *call) {
    if (!same(text(call, "family"), "binomial")) return text(call, "target");
    return formatted("the chance that %s is %s", text(call, "target"),
                     text(call, "success") ? text(call, "success") : "1");
}

static void print_linear_terms(const Call *call) {
    int64_t count = 0;
    const char *const *names = planted_result_texts(call->result, "linear_columns", &count);
    const bool is_ratio = vector(call, "linear_ratio", NULL) != NULL;
    const double *p_values = vector(call, "linear_p_value", NULL);
    const Estimate effect = is_ratio
                                ? (Estimate){"linear_ratio", "linear_ratio_lower",
                                             "linear_ratio_upper", 1}
                                : (Estimate){"linear_effect", "linear_lower", "linear_upper", 0},
                   marginal = {"linear_marginal_effect", "linear_marginal_lower",
                               "linear_marginal_upper", 0};
    int width = NAME_WIDTH_MIN;
    if (count == 0) return;
    for (int64_t j = 0; j < count; j++)
        width = widened(width, names[j]);
    printf("\n  Outside the index%s:\n",
           is_ratio ? formatted(", with the mean effect on %s", outcome(call)) : "");
    print_name("column", width);
    print_heading(call, effect, text(call, "linear_measure"));
    if (p_values) printf(" %8s", "p");
    if (is_ratio) print_heading(call, marginal, "effect");
    putchar('\n');
    for (int64_t j = 0; j < count; j++) {
        print_name(names[j], width);
        print_estimate(call, effect, j);
        if (p_values)
            printf(" %8s", isnan(p_values[j])   ? ""
                           : p_values[j] < 1e-4 ? "< 0.0001"
                                                : formatted("%.2g", p_values[j]));
        if (is_ratio) print_estimate(call, marginal, j);
        putchar('\n');
    }
}

/* A sum's directions stand side by side, per SD, if they are identified at all. */
static void print_weights(const Call *call, int64_t j) {
    const planted_matrix weights = planted_result_matrix(call->result, "directions_per_sd");
    for (int64_t k = 0; k < weights.rows && !same(text(call, "identified"), "predictions"); k++)
        if (j < 0)
            printf("  index %" PRId64, k + 1);
        else
            printf(" %8.3f", ((const double *)weights.data)[k * weights.columns + j]);
}

static void print_column(const Call *call, Estimate effect, int64_t j, int width) {
    const double *errors = vector(call, "std_error", NULL),
                 *per_sd = vector(call, "direction_per_sd", NULL);
    print_name(planted_result_texts(call->result, "columns", NULL)[j], width);
    if (per_sd) print_estimate(call, effect, j);
    if (text(call, "identified")) {
        print_weights(call, j);
    } else {
        printf(" %11.4g", vector(call, "direction", NULL)[j]);
        if (errors) printf(" %11.3g", errors[j]);
        if (per_sd) printf(" %7.3f", per_sd[j]);
    }
    putchar('\n');
}

static void print_columns(const Call *call) {
    const Estimate effect = {"marginal_effect", "marginal_lower", "marginal_upper", 0};
    int64_t count = 0, order[LISTED_MAX];
    const char *const *names = planted_result_texts(call->result, "columns", &count);
    const double *per_sd = vector(call, "direction_per_sd", NULL);
    const char *identified = text(call, "identified");
    const bool is_field =
        count > LISTED_MAX && vector(call, "shape", NULL) && same(text(call, "shrinkage"), "ridge");
    const int most = is_field ? LISTED_CELLS : LISTED_MAX,
              largest = largest_first(per_sd ? per_sd : vector(call, "direction", NULL), count,
                                      order, most);
    int width = NAME_WIDTH_MIN;
    for (int i = 0; i < largest; i++)
        width = widened(width, names[order[i]]);
    putchar('\n');
    if (per_sd)
        printf("  Mean effects of one unit more on %s%s:\n", outcome(call),
               !identified                       ? ", and the index's weights"
               : same(identified, "predictions") ? ""
                                                 : ", and the weights per SD");
    print_name("column", width);
    if (per_sd) print_heading(call, effect, "effect");
    if (identified)
        print_weights(call, -1);
    else
        printf(" %11s%s%s", "direction", vector(call, "std_error", NULL) ? "  std. error" : "",
               per_sd ? "  per SD" : "");
    putchar('\n');
    for (int64_t i = 0; i < largest; i++)
        print_column(call, effect, largest == count ? i : order[i], width);
    if (largest < count)
        printf("  ... and %" PRId64 " %s\n", count - largest,
               largest < most ? "with no weight"
               : is_field     ? "smaller ones, which --plot draws"
                              : "smaller ones, which --json lists");
    if (vector(call, effect.lower, NULL) || vector(call, "linear_lower", NULL))
        puts("  * the interval shows an effect");
    if (text(call, "std_error_withheld"))
        printf("  No %s: %s.\n",
               text(call, "marginal_withheld") ? "intervals" : "errors for the direction",
               text(call, "std_error_withheld"));
    putchar('\n');
}

static void print_terms(const Call *call) {
    int64_t count = 0, gained = 0;
    const char *const *names = planted_result_texts(call->result, "terms", &count);
    const double *gains = vector(call, "term_gain", &gained);
    int width = NAME_WIDTH_MIN;
    if (count == 0) return;
    for (int64_t m = 0; m < count; m++)
        width = widened(width, names[m]);
    print_name("term", width);
    puts("  share  degrees of freedom");
    for (int64_t m = 0; m < count; m++) {
        print_name(names[m], width);
        printf(" %5.0f%% %8.1f\n", 100 * vector(call, "term_share", NULL)[m],
               vector(call, "term_freedom", NULL)[m]);
    }
    if (gained > 1) fputs("  Held-out R^2 gained by each further ridge term:", stdout);
    for (int64_t m = 1; m < gained; m++)
        printf(" %.3f%s", gains[m], m + 1 < gained ? "," : "\n");
    names = planted_result_texts(call->result, "logarithm_columns", &count);
    if (count) fputs("  The indices take shifted logarithms of", stdout);
    for (int64_t j = 0; j < count; j++)
        printf(" %s%s", names[j], j + 1 < count ? "," : "\n");
    putchar('\n');
}

static void print_trials(const Call *call) {
    int64_t count = 0;
    const char *const *names = planted_result_texts(call->result, "trials", &count);
    if (count) puts("  held-out R^2  model");
    for (int64_t i = 0; i < count; i++)
        printf("  %12.3f  %s%s\n", vector(call, "trial_r2_held_out", NULL)[i], names[i],
               (double)i == number(call, "chosen_trial") ? " (kept)" : "");
    if (count) putchar('\n');
}

static void print_scores(const Call *call) {
    const double linear = number(call, "r2_linear"), deviance = number(call, "deviance_held_out"),
                 linear_deviance = number(call, "deviance_linear_held_out");
    print_line("R^2", "%.3f%s", number(call, "r2"),
               isnan(linear) ? "" : formatted("; linear model %.3f", linear));
    if (isnan(deviance)) return;
    print_line("held-out R^2", "%.3f; linear model %.3f", number(call, "r2_held_out"),
               number(call, "r2_linear_held_out"));
    if (same(text(call, "family"), "binomial"))
        print_line("held-out log-loss", "%.4f; linear model %.4f", deviance / 2,
                   linear_deviance / 2);
    else if (!same(text(call, "family"), "gaussian"))
        print_line("held-out deviance", "%.4g; linear model %.4g", deviance, linear_deviance);
}

static const char *link_summary(const Call *call) {
    if (!same(text(call, "link"), "spline")) return text(call, "link");
    return isnan(number(call, "intercept"))
               ? formatted("spline with %.1f degrees of freedom", number(call, "link_freedom"))
               : "straight";
}

void print_index_report(const Call *call) {
    const double dispersion = number(call, "dispersion"), groups = number(call, "groups");
    int64_t outliers = 0;
    planted_result_texts(call->result, "stray_cells", &outliers);
    puts(text(call, "finding"));
    print_linear_terms(call);
    print_columns(call);
    print_terms(call);
    print_trials(call);
    print_scores(call);
    if (same(text(call, "family"), "gaussian"))
        print_line("residual SD", "%.4g", number(call, "residual_sd"));
    else
        print_line("family", "%s%s", text(call, "family"),
                   isnan(dispersion) ? "" : formatted(", with a dispersion of %.3g", dispersion));
    if (!text(call, "identified")) print_line("link", "%s", link_summary(call));
    if (isfinite(number(call, "prior_log_odds")))
        print_line("prior", "log odds of %.1f against a plain ridge",
                   number(call, "prior_log_odds"));
    print_line("rows", "%.0f used%s%s%s", number(call, "rows"),
               isnan(groups) ? "" : formatted(", in %.0f groups", groups),
               number(call, "rows_dropped") > 0
                   ? formatted("; %.0f dropped for missing values", number(call, "rows_dropped"))
                   : "",
               outliers ? formatted("; %" PRId64 " outlying cell%s left out", outliers,
                                    outliers > 1 ? "s" : "")
                        : "");
}
