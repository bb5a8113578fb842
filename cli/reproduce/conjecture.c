/* Conjecture 4.18 bounds the chance that d sup |theta|_4^4 / log T reaches a level xi, by a number
 * that vanishes as d grows. A theta that never moves meets that too, so runs must also learn. */
#include "plots/chart.h"
#include "reproduce/claims.h"
#include "sweeps.h"

/* A uniform theta has d |theta|_4^4 near 3, and log T is 8 to 14 here. This level is thus 1.3 to
 * 2.3 times the usual one: runs in 25 dimensions often pass it. */
static const double level = 0.5;

/* The tail has vanished below this share, and runs learn if the other share reach overlap 0.5. */
static const double tail_max = 0.05, learnt_min = 0.9;

static const char *const cube = "Exponent 2, cube", *const gaussian = "Exponent 2, Gaussian",
                         *const cubic = "Exponent 3, cube", *const frozen = "Frozen theta";

static double tail_at(const planted_result *sweep, int64_t cell, double xi) {
    const double *ratios = cell_trials(sweep, cell, "sparsity_ratio"),
                 trials = planted_result_number(sweep, "trials");
    double count = 0;
    for (int64_t i = 0; ratios && i < (int64_t)trials; i++)
        count += !(ratios[i] < xi);
    return ratios ? count / trials : NAN;
}

typedef struct {
    double first_tail, last_tail, learnt;
    const char *words;
} Tails;

static Tails tails_of(const planted_result *sweep, const char *label) {
    Tails tails = {NAN, NAN, 1, ""};
    for (int64_t c = 0; c < cell_count(sweep); c++) {
        if (!cell_has(sweep, c, "label", label)) continue;
        tails.last_tail = tail_at(sweep, c, level);
        if (!*tails.words) tails.first_tail = tails.last_tail;
        tails.learnt = fmin(tails.learnt, cell_statistic(sweep, c, "hitting_time", "count") /
                                              planted_result_number(sweep, "trials"));
        tails.words = formatted("%s%.2f at d = %s, ", tails.words, tails.last_tail,
                                cell_setting(sweep, c, "dim"));
    }
    tails.words =
        formatted("the tail is %sand at worst %.2f of runs learn", tails.words, tails.learnt);
    return tails;
}

static bool supports_conjecture(Tails tails) {
    return tails.learnt >= learnt_min && tails.last_tail <= tail_max;
}

void judge_conjecture(Call *call) {
    const Tails tested = tails_of(call->result, cube), sparse = tails_of(call->result, cubic),
                still = tails_of(call->result, frozen);
    add_claim(
        call, "conjecture",
        formatted("At exponent 2, SGD learns while it avoids sparse points: the chance that "
                  "d sup |theta|_4^4 / log T reaches %g vanishes as d grows (Conjecture 4.18)",
                  level),
        formatted("on the cube, %s; evidence, not proof", tested.words),
        supports_conjecture(tested) && tested.first_tail > tested.last_tail);
    add_claim(call, "conjecture", "As a control, exponent 3 fails that test: its tail stays",
              sparse.words, sparse.last_tail > tail_max);
    add_claim(call, "conjecture", "As a control, a frozen theta fails it too", still.words,
              !supports_conjecture(still));
}

static void draw_tails(cairo_t *pen, Box box, const planted_result *sweep, const char *label) {
    enum { POINTS = 400 };
    const Axis x = {0.15, 12, "level \xCE\xBE", .logarithmic = true};
    const Chart chart = chart_begin(pen, box, label, x, axis_padded((Axis){0, 1, .label = NULL}));
    chart_marker(&chart, level, NULL);
    for (int c = 0, series = 0; c < cell_count(sweep); c++) {
        double levels[POINTS] = {0}, tails[POINTS] = {0};
        if (!cell_has(sweep, c, "label", label)) continue;
        for (int i = 0; i < POINTS; i++) {
            levels[i] = x.low * pow(x.high / x.low, i / (POINTS - 1.0));
            tails[i] = tail_at(sweep, c, levels[i]);
        }
        chart_line(&chart, levels, tails, POINTS, series_colour(series), 1.5);
        chart_legend(&chart, series, series_colour(series),
                     formatted("d = %s", cell_setting(sweep, c, "dim")));
        series++;
    }
}

planted_status plot_conjecture(const planted_result *sweep, const char *path) {
    const char *const labels[] = {cube, gaussian, cubic};
    Figure figure;
    TRY(figure_open(path, 860, 300, &figure));
    draw_text(figure.pen, 430, 16, (Lettering){.size = 11, .align = 0.5}, ink,
              planted_result_text(sweep, "plot_title"));
    for (int i = 0; i < COUNT_OF(labels); i++)
        draw_tails(figure.pen, (Box){44 + 284 * i, 54, 236, 202}, sweep, labels[i]);
    return figure_close(&figure);
}
