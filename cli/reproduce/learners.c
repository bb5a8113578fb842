/* Claims from the work since the two papers. */
#include "reproduce/claims.h"
#include "reproduce/log_fit.h"
#include "sweeps.h"

void judge_reuse(Call *call) {
    const planted_result *sweep = call->result;
    LogFit reused = {0}, fresh = {0};
    double largest = 0, worst = 0;
    for (int64_t c = 0; c < cell_count(sweep); c++) {
        const double d = cell_setting_number(sweep, c, "dim"),
                     time = cell_statistic(sweep, c, "hitting_time", "median"),
                     gap = fabs(time / cell_statistic(sweep, c, "hitting_time", "theory") - 1);
        const bool reuses = cell_has(sweep, c, "label", "each sample twice");
        fit_point(reuses ? &reused : &fresh, d, time);
        if (reuses) largest = fmax(largest, d);
        if (reuses && !(gap <= worst)) worst = isnan(gap) ? INFINITY : gap;
    }
    /* The orders are d and d^2, but from 2/sqrt(d) the way to 0.5 also lengthens with d. */
    add_claim(
        call, "reuse",
        "Using each sample twice cuts the steps at exponent 3 from the order of d^2 to that of d",
        formatted("log-log slope %.2f up to d = %g, against %.2f with fresh samples",
                  fit_slope(reused), largest, fit_slope(fresh)),
        fabs(fit_slope(reused) - 1) < 0.25 && fit_slope(fresh) > 1.8);
    add_claim(call, "reuse", "The ODE predicts the times with reuse",
              formatted("the largest gap is %.1f%%", 100 * worst), worst < 0.15);
}

/* Samples for each dimension, by Mondelli and Montanari and by Barbier et al. */
static const double weak_threshold = 0.5, exact_threshold = 1.129;

/* A threshold is blurred over a window that shrinks as a power of d; at d = 1000 by this share. */
static const double blur = 0.25;

void judge_phase_retrieval(Call *call) {
    const planted_result *sweep = call->result;
    double blind = 0, seeing = 1, gap = 0, exact_below = 0, exact_above = 1;
    for (int64_t c = 0; c < cell_count(sweep); c++) {
        const double ratio = cell_setting_number(sweep, c, "ratio"),
                     found = cell_statistic(sweep, c, "squared_cosine", "mean"),
                     exact = cell_statistic(sweep, c, "recovered", "mean");
        if (ratio <= (1 - blur) * weak_threshold) blind = fmax(blind, found);
        if (ratio >= 2 * weak_threshold) seeing = fmin(seeing, found);
        if (cell_has(sweep, c, "method", "spectral") && ratio >= (1 + blur) * weak_threshold)
            gap = fmax(gap, fabs(found - cell_statistic(sweep, c, "squared_cosine", "theory")));
        if (ratio <= (1 - blur) * exact_threshold) exact_below = fmax(exact_below, exact);
        if (cell_has(sweep, c, "method", "gamp") && ratio >= (1 + blur) * exact_threshold)
            exact_above = fmin(exact_above, exact);
    }
    add_claim(
        call, "phase-retrieval",
        "From y = |x . theta|, weak recovery begins at d/2 samples, and the spectral estimate "
        "follows its limit",
        formatted("cos^2 is at most %.3f well below that, at least %.2f from twice that, and "
                  "within %.3f of the limit",
                  blind, seeing, gap),
        blind < 0.07 && seeing > 0.14 && gap < 0.06);
    add_claim(
        call, "phase-retrieval", "Message passing recovers theta exactly from 1.129 d samples",
        formatted(
            "it does in at most %.2f of draws well below that, and in at least %.2f well above",
            exact_below, exact_above),
        exact_below < 0.2 && exact_above > 0.8);
}

/* The largest dimension comes last. Its runs are recorded once for each d steps. */
void judge_two_layer(Call *call) {
    enum { PLATEAU_START = 5, PLATEAU_END = 25, LATER = 100 };
    const planted_matrix medians = planted_result_matrix(call->result, "median_trajectory"),
                         theory = planted_result_matrix(call->result, "predicted_trajectory");
    const int64_t last = medians.rows - 1;
    const bool is_recorded = medians.columns > LATER;
    const double *risk = is_recorded ? (const double *)medians.data + last * medians.columns
                                     : TAKE(double, LATER + 1);
    double worst = is_recorded ? 0 : INFINITY;
    for (int r = 0; is_recorded && r <= LATER; r++) {
        const double gap = fabs(risk[r] / planted_matrix_at(&theory, last, r) - 1);
        worst = fmax(worst, isnan(gap) ? INFINITY : gap);
    }
    add_claim(call, "two-layer",
              "A two-layer student waits on a plateau, and leaves it when its units specialise",
              formatted("the risk is %.3g, %.3g and %.3g after %d d, %d d and %d d steps",
                        risk[PLATEAU_START], risk[PLATEAU_END], risk[LATER], PLATEAU_START,
                        PLATEAU_END, LATER),
              risk[PLATEAU_END] > risk[PLATEAU_START] / 2 && risk[LATER] < risk[PLATEAU_END] / 50);
    add_claim(call, "two-layer", "In high dimension the runs follow the ODE",
              formatted("at d = %s their median is within %.1f%% of it",
                        cell_setting(call->result, last, "dim"), 100 * worst),
              worst < 0.1);
}
