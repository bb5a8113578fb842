#include "regression/inference/cross_validation.h"

#include "base/pool.h"
#include "random/rng.h"
#include "regression/priors/choice.h"
#include "regression/search/shrunk.h"

#include <stdlib.h>

/* Refits stop after the fold that brings the held-out rows to this many, which fix an R^2 to about
 * 0.01. Under a discrete family, a row with the rarer outcome is worth ten of the others. */
enum { ENOUGH_ROWS = 5000, ROWS_PER_EVENT = 10 };

/* A curve needs a lead over all folds. One that trails by this many standard errors in the first is
 * the better about once in a thousand times. */
static const double hopeless_errors = 3;

typedef struct {
    const Task *task;
    ValidationPlan *plan;
    const int *folds;
    int fold; /* at hand, or else the first that is not done */
    double *means[STRATEGY_COUNT], *coefficients[STRATEGY_COUNT], *baseline_means;
} Validator;

/* Groups are dealt in a random order, each to the fold with the fewest rows so far. */
static planted_status assign_folds(const Dataset *dataset, int *folds) {
    const Response *response = &dataset->response;
    Rng rng = rng_open((RngKey){dataset->job->seed, PURPOSE_SHUFFLE, 0});
    int64_t *order = NEW(dataset->job->scratch, int64_t, group_count(response));
    double room[FOLDS] = {0};
    TRY(job_memory(dataset->job));
    rng_permutation(&rng, order, group_count(response));
    for (int64_t g = 0; g < group_count(response); g++) {
        const int fold = (int)largest_at(room, FOLDS);
        for (int64_t k = 0; k < group_size(response, order[g]); k++, room[fold]--)
            folds[group_member(response, order[g], k)] = fold;
    }
    return PLANTED_OK;
}

static void predict(const Validator *v, const Estimate *estimate, double *means) {
    const Dataset *d = v->task->dataset;
#pragma omp parallel for num_threads(threads_for(d->job, d->response.rows * d->width / FOLDS))
    for (int64_t i = 0; i < d->response.rows; i++) {
        if (v->folds[i] != v->fold) continue;
        const double mean = estimate_row(estimate, i).mean;
        means[i] = isnan(mean) ? INFINITY : mean; /* where a named link is undefined */
    }
}

static void record(const Validator *v, const Estimate *estimate) {
    const int64_t width = v->task->dataset->width;
    predict(v, estimate, v->means[estimate->strategy]);
    COPY(v->coefficients[estimate->strategy] + v->fold * width, estimate->coefficients, width);
}

static planted_status record_curve(const Validator *v, Estimate *estimate) {
    if (v->task->link) TRY(impose_link(true, estimate));
    record(v, estimate);
    return PLANTED_OK;
}

static planted_status refit_fold(const Validator *v, Subset training) {
    const Estimate *line = v->plan->line, *curve = v->plan->curve;
    Estimate refitted;
    Sample whole = line->sample, part;
    whole.job = v->task->dataset->job;
    TRY(sample_take(&whole, training.listed, training.count, line->sample.x.rank, &part));
    TRY(estimate_again(line, &part, &refitted));
    record(v, &refitted);
    Estimate bent = {.task = v->task};
    if (curve->strategy == STRATEGY_BENT && !v->task->link)
        TRY(estimate_bent(&refitted, true, &bent));
    else
        TRY(estimate_again(curve, &part, &bent));
    record(v, &bent);
    return PLANTED_OK;
}

static planted_status repeat_fold(const Validator *v, Subset training) {
    const Dataset *dataset = v->task->dataset;
    const bool *repeats = v->plan->repeats;
    Estimate line = {.task = v->task}, curve = line;
    Sample sample;
    Baseline baseline;
    TRY(sample_whiten(dataset, training, index_columns(dataset), &sample));
    if (v->task->prior) TRY(adopt_prior(v->task->prior, v->task->link, &sample, NULL));
    TRY(fit_baseline(&sample, &baseline));
    TRY(estimate_baseline(&baseline, &curve));
    predict(v, &curve, v->baseline_means);
    TRY(estimate_line(&baseline, true, &line));
    record(v, &line);
    if (repeats[STRATEGY_BENT]) {
        TRY(estimate_bent(&line, true, &curve));
        TRY(record_curve(v, &curve));
    }
    if (repeats[STRATEGY_SEARCH]) {
        Start start;
        TRY(v->plan->searches_near_line
                ? search_near_line(&baseline.working, &start)
                : find_start(&baseline, v->task->link, v->plan->random_rounds, &start));
        TRY(estimate_from(&baseline, &start.candidate, true, &curve));
        TRY(record_curve(v, &curve));
    }
    if (!repeats[STRATEGY_STEPWISE]) return PLANTED_OK;
    TRY(estimate_stepwise(&baseline, true, &curve));
    return record_curve(v, &curve);
}

static bool has_enough(const Validator *v, int folds) {
    const Response *response = &v->task->dataset->response;
    int64_t rows = 0, zeros = 0;
    for (int64_t i = 0; i < response->rows; i++) {
        rows += v->folds[i] < folds;
        zeros += v->folds[i] < folds && response->y[i] == 0;
    }
    const FamilyTraits traits = family_traits(response->family);
    const int64_t events = traits.is_binary ? smaller(zeros, rows - zeros) : rows - zeros;
    return rows >= ENOUGH_ROWS && !response->groups.of_row &&
           (!traits.is_discrete || events * ROWS_PER_EVENT >= ENOUGH_ROWS);
}

static void drop_hopeless(Validator *v) {
    const Response *response = &v->task->dataset->response;
    for (Strategy s = STRATEGY_SEARCH; s < STRATEGY_COUNT; s++) {
        if (!v->means[s] ||
            !(lead_in_errors(response, v->means[STRATEGY_BENT], v->means[s]) > hopeless_errors))
            continue;
        v->plan->repeats[s] = false;
        v->means[s] = NULL;
    }
}

/* Folds write to different rows of the means, and to different rows of the coefficients. */
static planted_status run_fold(void *validator, int64_t number, const Job *job) {
    Validator v = *(const Validator *)validator;
    Dataset dataset = *v.task->dataset;
    Task task = *v.task;
    int64_t *training = NEW(job->scratch, int64_t, dataset.response.rows);
    Subset rows = {.listed = training};
    TRY(job_memory(job));
    dataset.job = job;
    task.dataset = &dataset;
    v.task = &task;
    v.fold += (int)number;
    for (int64_t i = 0; i < dataset.response.rows; i++)
        if (v.folds[i] != v.fold) training[rows.count++] = i;
    return (v.plan->curve ? refit_fold : repeat_fold)(&v, rows);
}

static planted_status run_up_to(Validator *v, int end) {
    TRY(pool_split(v->task->dataset->job, "cross-validating", end - v->fold, run_fold, v));
    v->fold = end;
    return PLANTED_OK;
}

static planted_status run_folds(Validator *v) {
    int end = 1;
    while (end < FOLDS && !(v->plan->curve && has_enough(v, end)))
        end++;
    if (v->plan->drops_hopeless) {
        TRY(run_up_to(v, 1));
        drop_hopeless(v);
    }
    return run_up_to(v, end);
}

static double *unknown_means(const Dataset *dataset) {
    double *means = NEW(dataset->job->scratch, double, dataset->response.rows);
    for (int64_t i = 0; means && i < dataset->response.rows; i++)
        means[i] = NAN;
    return means;
}

planted_status test_held_out(const Dataset *dataset, const double *baseline_means,
                             const double *means, double *p_value) {
    const int64_t n = dataset->response.rows;
    double *gains = NEW(dataset->job->scratch, double, 2 * n), *residuals = gains + n;
    TRY(job_memory(dataset->job));
    for (int64_t i = 0; i < n; i++) {
        const double base = baseline_means[i],
                     spread = family_spread(dataset->response.family, base);
        gains[i] = (means[i] - base) / spread;
        residuals[i] = (dataset->response.y[i] - base) / spread;
    }
    *p_value = held_out_p_value(&dataset->response, gains, residuals);
    return PLANTED_OK;
}

planted_status cross_validate(const Task *task, ValidationPlan plan, Validation *outcomes) {
    const Dataset *dataset = task->dataset;
    int *folds = NEW(dataset->job->scratch, int, dataset->response.rows);
    Validator v = {task, &plan, folds,
                   .baseline_means = plan.curve ? NULL : unknown_means(dataset)};
    for (Strategy s = 0; s < STRATEGY_COUNT; s++) {
        if (s != STRATEGY_LINE && !(plan.curve ? s == plan.curve->strategy : plan.repeats[s]))
            continue;
        v.means[s] = unknown_means(dataset);
        v.coefficients[s] = NEW(dataset->job->scratch, double, FOLDS * dataset->width);
    }
    TRY(assign_folds(dataset, folds));
    TRY(run_folds(&v));
    for (Strategy s = 0; s < STRATEGY_COUNT; s++) {
        outcomes[s] = (Validation){v.means[s], .p_value = NAN, v.coefficients[s],
                                   v.fold,     folds,          v.baseline_means};
        if (!v.means[s]) continue;
        outcomes[s].score = score_means(&dataset->response, v.means[s]);
        if (!plan.curve)
            TRY(test_held_out(dataset, v.baseline_means, v.means[s], &outcomes[s].p_value));
    }
    return PLANTED_OK;
}

/* Leaving out one fold in k moves an estimate by 1/(k - 1) of its variance. The worst of all
 * five is not counted, because its search may simply have failed. */
planted_status jackknife_angle(const Validation *validation, const Estimate *whole,
                               double *squared_angle) {
    const Whitened *x = &whole->sample.x;
    double *direction = NEW(whole->sample.job->scratch, double, x->rank), angles[FOLDS];
    TRY(job_memory(whole->sample.job));
    for (int fold = 0; fold < validation->folds; fold++) {
        direction_of(x, validation->coefficients + fold * whole->task->dataset->width, direction);
        angles[fold] = 2 - 2 * fabs(dot(direction, whole->fit.candidate.direction, x->rank));
    }
    qsort(angles, (size_t)validation->folds, sizeof *angles, ascending);
    *squared_angle = (FOLDS - 1) * mean_of(angles, smaller(validation->folds, FOLDS - 1));
    return PLANTED_OK;
}
