/* A fit far better than a search of noise could give is accepted on its own rows. Any other is
 * cross-validated, search included. bench/table_calibration.py measures the rate of false findings
 * of the whole. */
#include "regression/inference/evidence.h"

#include "regression/inference/signal.h"
#include "regression/inference/structure.h"
#include "regression/search/shrunk.h"

/* A fit is clear if its in-sample p-value is below this, the least that the report's sentence
 * shows.
 */
static const double clear_p_value = 1e-4;

/* With fewer rows for each column, even a clear fit is cross-validated, because a stepwise choice
 * may predict much better. A budget: each fold repeats the fit. */
enum { CLEAR_ROWS_PER_COLUMN = 4 };

/* A stepwise choice can win only where there are columns to spare and the rows are few: under the
 * customary ten for each. */
enum { STEPWISE_COLUMNS_MIN = 8, STEPWISE_ROWS_PER_COLUMN = 10 };

/* The in-sample test is so conservative that noise usually scores above this. The folds of such a
 * table are not worth the time of random starts. */
static const double hopeless_p_value = 0.999;

/* The less stable a strategy, the more standard errors it must lead by on held-out rows. These are
 * the usual rule of one error, and for a fit that loses its own standard errors the usual two. */
static const double leads_needed[STRATEGY_COUNT] = {
    [STRATEGY_BENT] = 1, [STRATEGY_SEARCH] = 1, [STRATEGY_STEPWISE] = 2};

/* Under a steep link a few rows hold most of a lead, which keeps it near one standard error however
 * large it is. So it also counts if it leaves this share of the deviance, for each error needed. */
static const double sure_share = 0.5;

/* A few wild responses can do the same. So any lead counts for a curve that is this significant on
 * the fitted rows. It is empirical: weaker curves in heavy-tailed tables often failed on new rows.
 */
static const double overwhelming_p_value = 1e-9;

/* Two curves' ranks are compared on enough rows to outweigh `search_freedom`. */
enum { RANKED_ROWS_PER_COMPONENT = 20 };

/* A search that ends within 11 degrees of the line has found the same optimum. */
static const double same_optimum_cosine = 0.98;

/* One that shares half of its variance with the line was within reach of least squares. */
static const double near_line_share = 0.5;

/* What the whole table's curves have shown. */
typedef struct {
    Estimate *of[STRATEGY_COUNT]; /* NULL until it is fitted */
    Start start;
    bool has_rivals; /* only held-out rows can choose between a searched curve and a bent line */
} Curves;

static planted_status fit_curve(const Evidence *e, Strategy strategy, Curves *curves) {
    const Job *job = e->line->sample.job;
    if (curves->of[strategy]) return PLANTED_OK;
    Estimate *curve = curves->of[strategy] = NEW(job->scratch, Estimate, 1);
    TRY(job_memory(job));
    curve->task = e->line->task;
    return strategy == STRATEGY_BENT ? estimate_bent(e->line, false, curve)
           : strategy == STRATEGY_SEARCH
               ? estimate_from(&e->baseline, &curves->start.candidate, false, curve)
               : estimate_stepwise(&e->baseline, false, curve);
}

/* In dispersions. */
static double gain_over(const Estimate *better, const Estimate *worse) {
    return (smooth_of(worse)->deviance - smooth_of(better)->deviance) /
           better->fit.dispersion.effective;
}

/* Whether a searched curve gains more than any search of noise could. It must do so in ranks too,
 * since it may only have isolated a few extreme responses. */
static planted_status beats_search_of_noise(const Evidence *e, const Estimate *searched,
                                            const Estimate *other, bool *beats) {
    const int64_t rank = searched->sample.x.rank,
                  rows = larger(TESTED_ROWS, RANKED_ROWS_PER_COMPONENT * rank);
    double own = 0, others = 0;
    *beats = gain_over(searched, other) > search_freedom(rank);
    if (!*beats) return PLANTED_OK;
    TRY(rank_statistic(&e->baseline, searched, rows, &own));
    TRY(rank_statistic(&e->baseline, other, rows, &others));
    *beats = own - others > search_freedom(rank);
    return PLANTED_OK;
}

/* A line that is bent cannot have been led astray by the search, so it is preferred unless a
 * searched curve gains more than Akaike's criterion asks of it. */
static planted_status choose_curve(Evidence *e, Curves *curves) {
    const Estimate *line = e->line;
    const int64_t rank = line->sample.x.rank;
    Estimate **bent = curves->of + STRATEGY_BENT, **searched = curves->of + STRATEGY_SEARCH;
    bool is_elsewhere = !line->task->is_monotone, is_certain = false;
    if (is_elsewhere) {
        TRY(find_start(&e->baseline, line->task->link, RANDOM_ROUNDS, &curves->start));
        is_elsewhere =
            rank == 1 || fabs(dot(curves->start.candidate.direction, line->fit.candidate.direction,
                                  rank)) < same_optimum_cosine;
    }
    if (is_elsewhere) {
        TRY(fit_curve(e, STRATEGY_SEARCH, curves));
        e->curve = *searched;
        /* A line that has under half of the curve's gain is no start for it. */
        const double flat = e->baseline.candidate.smooth.deviance;
        if (2 * (flat - smooth_of(line)->deviance) < flat - smooth_of(*searched)->deviance)
            TRY(beats_search_of_noise(e, *searched, line, &is_certain));
    }
    if (is_certain) return PLANTED_OK;
    TRY(fit_curve(e, STRATEGY_BENT, curves));
    if (is_elsewhere) TRY(beats_search_of_noise(e, *searched, *bent, &is_certain));
    if (is_certain) return PLANTED_OK;
    curves->has_rivals =
        is_elsewhere &&
        gain_over(*searched, *bent) > 2 * fmax(1, total_freedom(*searched) - total_freedom(*bent));
    if (!curves->has_rivals) e->curve = *bent;
    return PLANTED_OK;
}

static bool tries_stepwise(const Task *task) {
    const int64_t rows = task->dataset->response.rows, width = index_columns(task->dataset).count;
    return task->shrinkage == SHRINKAGE_SELECTION ||
           (task->shrinkage == SHRINKAGE_AUTO && width >= STEPWISE_COLUMNS_MIN &&
            rows < STEPWISE_ROWS_PER_COLUMN * width);
}

/* Against another direction, a rival earns no such preference if it has shown no signal beyond this
 * level, and the other has.
 */
static const double idle_level = 0.01;

static bool leads(const Response *response, const Validation *outcomes, Strategy own,
                  Strategy rival) {
    const bool is_idle = own != STRATEGY_BENT && outcomes[rival].p_value > idle_level &&
                         outcomes[own].p_value < fmin(SIGNAL_LEVEL, outcomes[rival].p_value);
    return lead_in_errors(response, outcomes[own].means, outcomes[rival].means) >
               (is_idle ? 0 : leads_needed[own]) ||
           outcomes[own].score.mean_deviance <
               pow(sure_share, leads_needed[own]) * outcomes[rival].score.mean_deviance;
}

/* The first curve that was tried, unless a later one beats it and the line. */
static Strategy best_curve(const Response *response, const Validation *outcomes) {
    Strategy leader = STRATEGY_LINE, best = STRATEGY_LINE;
    for (Strategy s = STRATEGY_BENT; s < STRATEGY_COUNT; s++) {
        if (!outcomes[s].means) continue;
        if (leads(response, outcomes, s, leader)) leader = s;
        if (leader == s || best == STRATEGY_LINE) best = s;
    }
    return best;
}

/* Near the threshold of recovery, a search can succeed on all the rows and fail in most folds. It
 * is kept if the folds show no signal by any other way. */
static bool others_show_nothing(const Validation *outcomes) {
    for (Strategy s = 0; s < STRATEGY_COUNT; s++)
        if (s != STRATEGY_SEARCH && outcomes[s].p_value < SIGNAL_LEVEL / 2) return false;
    return true;
}

/* The signal is clear, and the rows are too many for a choice of columns to be owed a trial. */
static bool is_clear(const Evidence *e) {
    const Task *task = e->line->task;
    return e->p_value < clear_p_value && task->shrinkage != SHRINKAGE_SELECTION &&
           task->dataset->response.rows >= CLEAR_ROWS_PER_COLUMN * task->dataset->width;
}

static planted_status allow_shortcuts(const Evidence *e, const Curves *curves,
                                      ValidationPlan *plan) {
    const Estimate *line = e->line;
    double linear = 1;
    if (!is_clear(e) || !curves->has_rivals || line->task->prior) return PLANTED_OK;
    TRY(test_linear_trend(&e->baseline, &linear));
    plan->drops_hopeless = 2 * linear < clear_p_value;
    plan->searches_near_line =
        plan->drops_hopeless &&
        square(dot(curves->start.candidate.direction, line->fit.candidate.direction,
                   line->sample.x.rank)) > near_line_share;
    return PLANTED_OK;
}

static planted_status repeat_in_folds(Evidence *e, Curves *curves, double in_sample,
                                      Validation *outcomes) {
    const Task *task = e->line->task;
    const bool is_free = task->shrinkage != SHRINKAGE_SELECTION,
               needs_random_starts =
                   curves->start.needed_random_starts && in_sample < hopeless_p_value,
               is_searched = curves->has_rivals || e->curve->strategy == STRATEGY_SEARCH ||
                             !(e->p_value < clear_p_value);
    ValidationPlan plan = {
        .repeats = {[STRATEGY_BENT] = is_free && curves->of[STRATEGY_BENT],
                    [STRATEGY_SEARCH] = is_free && is_searched && !task->is_monotone,
                    [STRATEGY_STEPWISE] = tries_stepwise(task)},
        .random_rounds = needs_random_starts ? RANDOM_ROUNDS / 2 : 0};
    TRY(allow_shortcuts(e, curves, &plan));
    TRY(cross_validate(task, plan, outcomes));
    const bool keeps_search =
        curves->has_rivals && outcomes[STRATEGY_SEARCH].means && others_show_nothing(outcomes);
    const Strategy best =
        keeps_search ? STRATEGY_SEARCH : best_curve(&task->dataset->response, outcomes);
    TRY(fit_curve(e, best, curves));
    e->curve = curves->of[best];
    return PLANTED_OK;
}

static bool curve_helps(const Evidence *e, const Validation *outcomes) {
    const Strategy strategy = e->curve->strategy;
    if (strategy != STRATEGY_STEPWISE && e->linearity_p_value > SIGNAL_LEVEL) return false;
    /* Folds whose search failed can cost more than the others gain, and still the signal shows. */
    if (outcomes[strategy].p_value < clear_p_value &&
        outcomes[STRATEGY_LINE].p_value > SIGNAL_LEVEL)
        return true;
    return leads(&e->line->sample.response, outcomes, strategy, STRATEGY_LINE) ||
           (e->linearity_p_value < overwhelming_p_value &&
            outcomes[strategy].score.mean_deviance < outcomes[STRATEGY_LINE].score.mean_deviance);
}

planted_status gather_evidence(const Task *task, const Sample *sample, Evidence *e) {
    Validation outcomes[STRATEGY_COUNT];
    Curves curves = {0};
    double in_sample = 1, linear = 1;
    *e = (Evidence){.line = NEW(sample->job->scratch, Estimate, 1)};
    TRY(fit_baseline(sample, &e->baseline));
    e->line->task = task;
    TRY(estimate_line(&e->baseline, false, e->line));
    TRY(choose_curve(e, &curves));
    TRY(test_in_sample(&e->baseline, e->curve, &in_sample));
    if (!(in_sample < clear_p_value)) TRY(test_linear_trend(&e->baseline, &linear));
    e->p_value = fmin(1, fmin(in_sample < clear_p_value ? in_sample : 1, 2 * linear));

    const bool is_settled = is_clear(e) && !curves.has_rivals;
    if (!is_settled) TRY(repeat_in_folds(e, &curves, in_sample, outcomes));
    const bool is_weak = e->curve->strategy != STRATEGY_BENT && !(in_sample < clear_p_value);
    e->spline = *smooth_of(e->curve);
    if (task->link) TRY(impose_link(true, e->curve));
    if (is_settled)
        TRY(cross_validate(task, (ValidationPlan){.line = e->line, .curve = e->curve}, outcomes));
    e->line_validation = outcomes[STRATEGY_LINE];
    e->curve_validation = outcomes[e->curve->strategy];
    TRY(test_linearity(e->line, e->curve, is_weak, &e->linearity_p_value));
    e->curve_helps = curve_helps(e, outcomes);
    e->p_value =
        fmin(e->p_value, 2 * (e->curve_helps ? e->curve_validation : e->line_validation).p_value);
    return PLANTED_OK;
}
