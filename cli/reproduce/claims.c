#include "reproduce/claims.h"

#include "reproduce/log_fit.h"
#include "sweeps.h"

void add_claim(Call *call, const char *figure, const char *claim, const char *measured, bool held) {
    json_array_append_new(json_object_get(call->extra, "claims"),
                          json_pack("{s:s, s:s, s:s, s:b}", "figure", figure, "claim", claim,
                                    "measured", measured, "held", held));
}

static void judge_model(Call *call, const char *model) {
    static const char *const networks[] = {"10,250,1700", "30,250,1700", "70,250,1700"};
    const double theta_max =
        0.5; /* beyond it the error begins to level off towards that of a guess */
    LogFit all = {0}, by_network[COUNT_OF(networks)] = {{0}}, oracle = {0}, pca = {0};
    for (int64_t c = 0; c < cell_count(call->result); c++) {
        const double theta = cell_setting_number(call->result, c, "theta"),
                     error = cell_statistic(call->result, c, "error", "mean");
        if (!cell_has(call->result, c, "model", model) || theta > theta_max) continue;
        fit_point(cell_has(call->result, c, "method", "pca") ? &pca : &all, theta, error);
        if (cell_has(call->result, c, "method", "pca")) continue;
        fit_point(&oracle, cell_statistic(call->result, c, "error", "theory"), error);
        for (int k = 0; k < COUNT_OF(networks); k++)
            if (cell_has(call->result, c, "network", networks[k]))
                fit_point(&by_network[k], theta, error);
    }
    const double a = fit_ratio(by_network[0]), b = fit_ratio(by_network[1]),
                 c = fit_ratio(by_network[2]);
    add_claim(
        call, "spike-error",
        formatted("In the %s model Algorithm 1's error is proportional to theta, on one curve for "
                  "every k",
                  model),
        formatted("up to theta %.1f, log-log slope %.2f; error/theta %.2f, %.2f and %.2f for k = "
                  "10, 30 and 70; %.2f times the oracle's error, and PCA's is %.1f times as large",
                  theta_max, fit_slope(all), a, b, c, fit_ratio(oracle),
                  fit_ratio(pca) / fit_ratio(all)),
        fabs(fit_slope(all) - 1) < 0.15 && fmax(a, fmax(b, c)) < 1.3 * fmin(a, fmin(b, c)));
}

void judge_spike_error(Call *call) {
    judge_model(call, "wishart");
    judge_model(call, "wigner");
}

void judge_trajectories(Call *call) {
    enum {
        DEGREE_2,
        DEGREE_4,
        DEGREE_4_HELPED,
        WAVY,
        WAVY_CUBE,
        CUBIC,
        CUBIC_CUBE,
        CUBIC_AXIS,
        SLOW_SPHERE,
        SLOW_GAUSSIAN,
        CASES
    };
    const double reliable = 0.85;
    double share[CASES];
    for (int c = 0; c < CASES; c++)
        share[c] = cell_statistic(call->result, c, "recovered", "mean");
    add_claim(call, "trajectories",
              "On the sphere, the degree-2 link is learnt from a random start",
              formatted("share recovered %.2f", share[DEGREE_2]), share[DEGREE_2] > reliable);
    add_claim(
        call, "trajectories",
        "The degree-4 link is seldom learnt from a random start, but reliably from overlap 0.4",
        formatted("%.2f against %.2f", share[DEGREE_4], share[DEGREE_4_HELPED]),
        share[DEGREE_4] < 0.3 && share[DEGREE_4_HELPED] > reliable);
    add_claim(call, "trajectories",
              "The cause is the sphere's false minima: given time, most "
              "Gaussian runs of degree 4 succeed, and most on the sphere still fail",
              formatted("%.2f against %.2f", share[SLOW_GAUSSIAN], share[SLOW_SPHERE]),
              share[SLOW_GAUSSIAN] > 0.5 && share[SLOW_SPHERE] < 0.3);
    add_claim(call, "trajectories",
              "A wavy link of exponent 2 is learnt on the cube as on the Gaussian",
              formatted("%.2f against %.2f", share[WAVY_CUBE], share[WAVY]),
              fmin(share[WAVY], share[WAVY_CUBE]) > reliable);
    add_claim(call, "trajectories",
              "At exponent 3, Gaussian runs converge and runs on the cube often do not",
              formatted("%.2f against %.2f, and %.2f with the direction on an axis", share[CUBIC],
                        share[CUBIC_CUBE], share[CUBIC_AXIS]),
              share[CUBIC] > reliable && share[CUBIC_CUBE] < share[CUBIC] - 0.1);
}

void judge_hitting_times(Call *call) {
    static const char *const rates[] = {"d", "d log^2 d", "d^2"};
    for (int s = 1; s <= COUNT_OF(rates); s++) {
        LogFit measured = {0}, claimed = {0}, predicted = {0};
        double largest = 0;
        for (int64_t c = 0; c < cell_count(call->result); c++) {
            if (!cell_has(call->result, c, "link", formatted("hermite%d", s))) continue;
            const double d = cell_setting_number(call->result, c, "dim"),
                         time = cell_statistic(call->result, c, "hitting_time", "median");
            fit_point(&measured, d, time);
            fit_point(&claimed, d, s == 1 ? d : s == 2 ? d * log(d) * log(d) : d * d);
            fit_point(&predicted, cell_statistic(call->result, c, "hitting_time", "theory"), time);
            largest = fmax(largest, d);
        }
        add_claim(call, "hitting-times",
                  formatted("At exponent %d, weak recovery takes of the order of %s steps", s,
                            rates[s - 1]),
                  formatted("up to d = %g, log-log slope %.2f against %.2f; times are %.2f of the "
                            "drift's prediction",
                            largest, fit_slope(measured), fit_slope(claimed), fit_ratio(predicted)),
                  fabs(fit_slope(measured) - fit_slope(claimed)) < 0.2);
    }
}
