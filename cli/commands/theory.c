#include "commands/commands.h"
#include "commands/learning.h"
#include "plots/landscapes.h"
#include "report.h"
#include "samples.h"

#include <math.h>
#include <stdio.h>

static const Flag index_flags[] = {
    {"data", FLAG_INPUT, "FILE",
     "Your own inputs, one sample in each row, in place of --inputs and --dim"},
    {"plot", FLAG_OUTPUT, PLOT_ENDINGS,
     "Draw the loss, the drift, the spectra and the best transform"},
    {0},
};

static planted_status run_index(Call *call) {
    Numbers inputs;
    if (flag(call, "data")) TRY(read_examples(call, flag(call, "data"), &inputs));
    TRY(finished(call, planted_index_landscape(flag(call, "data") ? &inputs.matrix : NULL,
                                               call->options, &call->result, &failure)));
    return flag(call, "plot")
               ? plot_index_landscape(call, flag(call, "plot"),
                                      flag(call, "student")
                                          ? formatted("%s, fitted by %s", describe_setting(call),
                                                      flag(call, "student"))
                                          : describe_setting(call))
               : PLANTED_OK;
}

static void print_times(const Call *call) {
    const double plateau = number(call, "plateau");
    print_steps(call);
    if (!isnan(number(call, "critical_step")))
        print_line("critical step", "%.3g", number(call, "critical_step"));
    print_line("from overlap", "%.3g: 0.5 %s, and 0.99 %s", number(call, "start_overlap"),
               predicted_steps(number(call, "hitting_time")),
               predicted_steps(number(call, "strong_hitting_time")));
    if (plateau < 0.99995) print_line("plateau", "%.4f", plateau);
}

static void print_generative_exponent(const Call *call) {
    const double exponent = number(call, "generative_exponent");
    if (!planted_result_has(call->result, "generative_exponent")) return;
    print_line("generative exponent", "%s",
               isnan(exponent) ? "above 8"
               : exponent == 1
                   ? "1, so a label transform makes weak recovery take of the order of d samples"
               : exponent == 2
                   ? formatted("2, so weak recovery is possible from %.4g d samples",
                               number(call, "weak_threshold"))
                   : formatted("%.0f, so efficient methods need of the order of d^%g samples",
                               exponent, exponent / 2));
}

static void print_basin(const Call *call) {
    const double edge = number(call, "basin_edge");
    if (edge >= 1)
        print_line("basin edge", "none, as the drift does not lead to the true direction");
    else if (number(call, "circles") > 1)
        print_line("basin edge", "%.4g for the mean curve, as far as its errors show", edge);
    else
        print_line("basin edge", "%.4g; a start on the half-sphere is inside with chance %.3g",
                   edge, number(call, "basin_chance"));
}

static void print_growth(const Call *call) {
    if (isfinite(number(call, "lpg_constant")))
        print_line("local growth", "order %.0f, constant %.3g; tail sum %.3g",
                   number(call, "lpg_order"), number(call, "lpg_constant"),
                   number(call, "lpg_tail"));
}

static void print_index(const Call *call) {
    printf("Landscape of %s\n", describe_setting(call));
    print_rule(call);
    print_line("exponent", "%.0f", number(call, "information_exponent"));
    print_basin(call);
    if (same(text(call, "method"), "monte_carlo")) {
        print_line("gap from Gaussian",
                   "%.3g in loss and %.3g in drift, on %.0f samples; chi is %.3g",
                   number(call, "loss_gap"), number(call, "drift_gap"), number(call, "samples"),
                   number(call, "chi"));
        print_line("Wasserstein", "at least %.3g; as many Gaussian samples give %.3g",
                   number(call, "wasserstein_bound"), number(call, "wasserstein_gaussian"));
        puts("For Gaussian inputs:");
    }
    print_growth(call);
    if (text(call, "step_rule")) print_times(call);
    if (same(text(call, "method"), "quadrature") &&
        !same(planted_options_get(call->options, "inputs"), "gaussian"))
        puts("For Gaussian inputs:");
    print_generative_exponent(call);
}

static const Flag spike_flags[] = {
    {"network", FLAG_VALUE, "WIDTHS", "A random ReLU network, such as 10,250,1700"},
    {"prior", FLAG_INPUT, "FILE", "Your own bias-free ReLU network"},
    {"plot", FLAG_OUTPUT, PLOT_ENDINGS, "Draw both surfaces"},
    {0},
};

static planted_status run_spike(Call *call) {
    planted_prior *prior = NULL;
    if (!flag(call, "network") == !flag(call, "prior"))
        return WRONG_CALL("give exactly one of --network and --prior");
    TRY(flag(call, "network") ? draw_network(call, &prior)
                              : read_prior(call, flag(call, "prior"), &prior));
    TRY(finished(call, planted_spike_landscape(prior, call->options, &call->result, &failure)));
    return flag(call, "plot") ? plot_spike_landscape(call, flag(call, "plot")) : PLANTED_OK;
}

static void print_spike(const Call *call) {
    int64_t depth = 0;
    const double *expansivity = vector(call, "expansivity", &depth),
                 *constants = vector(call, "weight_distribution", NULL);
    printf("A ReLU network of depth %" PRId64
           ", whose false critical point is expected at -%.4f x*\n",
           depth, number(call, "rho"));
    for (int64_t i = 0; i < depth; i++)
        print_line(formatted("layer %" PRId64, i + 1),
                   "expands %.3g times; weight distribution constant %s", expansivity[i],
                   isnan(constants[i]) ? "not sampled at this width"
                                       : formatted("at least %.3f", constants[i]));
    if (isnan(number(call, "omega"))) return;
    puts("Theorem 2, with its unknown constants taken as 1:");
    print_line("noise level omega", "%.3g; it asks for at most %.3g", number(call, "omega"),
               number(call, "omega_limit"));
    if (isnan(number(call, "radius_truth"))) return;
    print_line("radii", "%.3g |x*| around x*, and %.3g |x*| around the saddle%s",
               number(call, "radius_truth"), number(call, "radius_saddle"),
               number(call, "radius_truth") > 1 ? ", so it promises nothing here" : "");
}

static const Flag plan_flags[] = {
    {"prior", FLAG_INPUT, "FILE", "Take the sizes from this prior"},
    {0},
};

static planted_status run_spike_plan(Call *call) {
    planted_prior *prior = NULL;
    TRY(read_prior(call, flag(call, "prior"), &prior));
    return finished(call, planted_spike_plan(prior, call->options, &call->result, &failure));
}

static void print_spike_plan(const Call *call) {
    const bool wigner = same(text(call, "model"), "wigner");
    const char *unit = wigner ? "matrices to average" : "samples";
    printf("For an error of %s in direction, which is a cosine of %.4g:\n",
           planted_options_get(call->options, "error"), number(call, "cosine"));
    const double largest_noise = number(call, "largest_noise");
    print_line("with the prior", "%.0f %s%s", number(call, "samples"), unit,
               wigner && isfinite(largest_noise)
                   ? formatted(", or one with noise %.3g", largest_noise)
                   : "");
    print_line("with PCA alone", "%.0f %s%s", number(call, "pca_samples"), unit,
               wigner ? formatted(", or one with noise %.3g", number(call, "pca_largest_noise"))
                      : "");
    print_line("PCA is blind below", "%.0f %s", number(call, "pca_threshold"), unit);
}

static planted_status run_sgd_plan(Call *call) {
    return finished(call, planted_sgd_plan(call->options, &call->result, &failure));
}

static void print_sgd_plan(const Call *call) {
    const double exponent = number(call, "information_exponent");
    printf("A plan for %s%s\n", describe_setting(call),
           isnan(exponent) ? "" : formatted(", of exponent %.0f", exponent));
    print_rule(call);
    print_times(call);
    if (flag(call, "steps"))
        print_line("overlap", "%.5g after %s steps", number(call, "predicted_overlap"),
                   flag(call, "steps"));
    if (!isfinite(number(call, "steps"))) return;
    print_line("steps", "%.0f for a typical such run; allow twice that", number(call, "steps"));
    print_line("restarts", "%.0f, as a start is that good with chance %.3g",
               number(call, "restarts"), number(call, "start_chance"));
}

const Command landscape_index_command = {
    .name = "landscape index",
    .summary = "The loss and drift that SGD sees, and what follows from them",
    .example = "--link gegenbauer4 --inputs sphere --dim 50 --plot landscape.png",
    .flags = index_flags,
    .create_options = planted_index_landscape_options_create,
    .reads_csv = true,
    .reads_samples = true,
    .run = run_index,
    .print = print_index,
};

const Command landscape_spike_command = {
    .name = "landscape spike",
    .summary = "A network's objective beside the expected one",
    .example = "--network 10,250,1700 --plot landscape.png",
    .flags = spike_flags,
    .create_options = planted_spike_landscape_options_create,
    .reads_prior = true,
    .run = run_spike,
    .print = print_spike,
};

const Command plan_spike_command = {
    .name = "plan spike",
    .summary = "The samples that a target error needs, with a prior and without",
    .example = "--network 30,250,1700 --error 0.2",
    .flags = plan_flags,
    .create_options = planted_spike_plan_options_create,
    .reads_prior = true,
    .run = run_spike_plan,
    .print = print_spike_plan,
};

const Command plan_sgd_command = {
    .name = "plan sgd",
    .summary = "The step, steps and restarts for a run of SGD",
    .example = "--link hermite3 --dim 200",
    .create_options = planted_sgd_plan_options_create,
    .run = run_sgd_plan,
    .print = print_sgd_plan,
};
