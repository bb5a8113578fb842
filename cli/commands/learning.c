#include "commands/learning.h"

#include "report.h"

#include <math.h>

const char *describe_setting(const Call *call) {
    const char *inputs = flag(call, "data") ? "your" : planted_options_get(call->options, "inputs");
    return formatted("%s on %s%s%s inputs, d = %.0f", flag(call, "link"),
                     flag(call, "correlation") ? "correlated " : "",
                     flag(call, "spike-strength") ? "spiked " : "", inputs, number(call, "dim"));
}

void print_rule(const Call *call) {
    static const char *const names[] = {"student", "label-noise", "label-transform", "loss",
                                        "batch",   "reuse",       "smoothing",       "schedule"};
    const char *rule = "";
    for (int i = 0; i < COUNT_OF(names); i++) {
        const char *value = flag(call, names[i]);
        if (value)
            rule = formatted("%s%s%s%s%s", rule, *rule ? "; " : "", names[i],
                             same(value, "true") ? "" : " ", same(value, "true") ? "" : value);
    }
    if (*rule) print_line("with", "%s", rule);
}

void print_steps(const Call *call) {
    const double step = number(call, "step"), later = number(call, "later_step");
    const char *rule = text(call, "step_rule");
    print_line("step", "%.3g%s%s", step,
               later == step ? "" : formatted(", then %.3g after weak recovery", later),
               same(rule, "given") ? "" : formatted(", by the %s's rule", rule));
}

void print_arrivals(const Call *call, const char *label, const char *key) {
    int64_t trials = 0, reached = 0;
    const double *times = vector(call, key, &trials);
    for (int64_t i = 0; i < trials; i++)
        reached += !isnan(times[i]);
    const double middle = number(call, formatted("median_%s", key));
    print_line(label, "%" PRId64 " of %" PRId64 " trials%s", reached, trials,
               isnan(middle) ? "" : formatted(", median step %.0f", middle));
}

const char *predicted_steps(double steps) {
    return isfinite(steps) ? formatted(steps < 1e5 ? "after %.0f steps" : "after %.3g steps", steps)
                           : "never";
}
