#include "regression/pursuit/pursuit.h"

#include "base/pool.h"
#include "regression/inference/signal.h"
#include "regression/pursuit/growth.h"
#include "regression/pursuit/tiles.h"

/* What a model must gain on held-out rows: standard errors, and a share of the deviance. A term
 * with a flat curve gains next to nothing with great certainty, so both are needed. */
typedef struct {
    double errors, share;
} Margin;

/* Several ridge terms are tried, and each can extrapolate badly, so they need the usual two errors.
 * Transforms are safer. These were set on real tables such as those of bench/sums.py. */
static const Margin term_margin = {2, 0.01}, transform_margin = {0.5, 0};

/* Less than this ends the growth. */
static const Margin progress_margin = {0.5, 0.005};

/* Under a steep link a few rows hold most of a lead, so leaving this share is enough in itself. */
static const double sure_share = 0.5;

/* The terms go on growing until this many in a row have not bettered the best score. */
enum { PATIENCE = 2 };

/* A new term that adds fewer degrees of freedom than a line has is flat. */
static const double flat_freedom = LINE_FREEDOM;

/* An index is worth dropping only if each term keeps most of its direction. */
static const double outside_share_max = 0.5;

/* Where a single index shows no signal, the sums share this part of the test's level. */
static const double level_share = 0.1;

typedef struct {
    const PursuitPlan *plan;
    const Estimate *single;
    const Validation *validation; /* of that */
    const Response *response;
    Subset training[FOLDS], held_out[FOLDS];
    Pursuit *out;
} Path;

typedef planted_status (*Change)(Sum *sum);

static planted_status split_rows(Path *p) {
    const Job *job = p->single->sample.job;
    const int64_t n = p->response->rows;
    for (int fold = 0; fold < p->out->folds; fold++) {
        int64_t *rows = NEW(job->scratch, int64_t, n), count = 0;
        TRY(job_memory(job));
        for (int64_t i = 0; i < n; i++)
            if (p->validation->fold_of[i] != fold) rows[count++] = i;
        p->training[fold] = (Subset){.listed = rows, .count = count};
        p->held_out[fold] = (Subset){.listed = rows + count, .count = n - count};
        for (int64_t i = 0; i < n; i++)
            if (p->validation->fold_of[i] == fold) rows[count++] = i;
    }
    return PLANTED_OK;
}

/* Predicts the held-out rows from the trial's folds, and adds it to the list. */
static planted_status record(const Path *p, Trial trial, const Trial **recorded) {
    const Job *job = p->single->sample.job;
    double *means = NEW(job->scratch, double, p->response->rows);
    TRY(job_memory(job));
    trial.has_additive_terms = false;
    for (int fold = 0; fold < FOLDS && trial.folds[fold]; fold++) {
        const Sum *sum = trial.folds[fold];
        TRY(sum_values(sum, p->held_out[fold], means));
        trial.indices = sum->indices; /* the same in every fold */
        trial.ridge_count = sum->ridge_count;
        trial.has_additive_terms |= sum->term_count > sum->ridge_count;
    }
    for (int64_t i = 0; i < p->response->rows; i++)
        means[i] = p->validation->fold_of[i] < p->out->folds
                       ? row_fit(p->response, i, means[i]).mean
                       : NAN;
    trial.means = means;
    trial.score = score_means(p->response, means);
    p->out->trials[p->out->trial_count] = trial;
    *recorded = p->out->trials + p->out->trial_count++;
    return PLANTED_OK;
}

typedef struct {
    const Path *path;
    const Trial *trial;
    Change change; /* or NULL, to begin from the single index */
} Refit;

static planted_status refit_fold(void *context, int64_t fold, const Job *job) {
    const Refit *refit = context;
    const Path *p = refit->path;
    const double *single = p->validation->coefficients + fold * p->single->task->dataset->width;
    Sum *sum = refit->trial->folds[fold];
    const Sample *shared = sum->columns.sample;
    Sample own = *shared;
    own.job = job;
    sum->columns.sample = &own;
    const planted_status status =
        refit->change ? refit->change(sum) : begin_sum(p->single, single, sum);
    sum->columns.sample = shared;
    return status;
}

static planted_status refit_folds(const Path *p, Trial trial, Change change, const Trial **made) {
    const Job *job = p->single->sample.job;
    TRY(job_memory(job));
    TRY(pool_split(job, "fitting the terms", p->out->folds, refit_fold,
                   &(Refit){p, &trial, change}));
    return record(p, trial, made);
}

static planted_status try_columns(const Path *p, bool has_logarithms, const Trial **made) {
    Trial trial = {.has_logarithms = has_logarithms};
    for (int fold = 0; fold < p->out->folds; fold++)
        trial.folds[fold] = sum_clone(
            &(Sum){p->single->task, has_logarithms ? p->plan->logarithmic : p->plan->plain,
                   p->plan->logarithmic.dataset, .rows = p->training[fold]});
    return refit_folds(p, trial, NULL, made);
}

static planted_status try_change(const Path *p, const Trial *from, Change change,
                                 const Trial **made) {
    Trial trial = *from;
    trial.parent = from;
    for (int fold = 0; fold < p->out->folds; fold++)
        trial.folds[fold] = sum_clone(from->folds[fold]);
    return refit_folds(p, trial, change, made);
}

static bool leads_by(const Path *p, const Trial *complex, const Trial *simple, Margin margin) {
    const double left = complex->score.mean_deviance / simple->score.mean_deviance;
    return left < sure_share ||
           (left < 1 - margin.share &&
            lead_in_errors(p->response, complex->means, simple->means) > margin.errors);
}

static bool leads(const Path *p, const Trial *complex, const Trial *simple) {
    const bool has_more_terms =
        complex->ridge_count > simple->ridge_count || complex->indices > simple->indices;
    return leads_by(p, complex, simple, has_more_terms ? term_margin : transform_margin);
}

static const Trial *better(const Trial *a, const Trial *b) {
    return b->score.mean_deviance < a->score.mean_deviance ? b : a;
}

static const Trial *chosen(const Path *p) {
    return p->out->trials + p->out->chosen;
}

static void choose(const Path *p, const Trial *trial) {
    p->out->chosen = (int)(trial - p->out->trials);
}

static void consider(const Path *p, const Trial *trial) {
    const bool is_due = trial->indices > chosen(p)->indices && trial->indices <= p->plan->indices;
    if (is_due || leads(p, trial, chosen(p))) choose(p, trial);
}

/* Gives the best of the forms, whether or not it is clearly better than the single index. */
static planted_status try_transforms(const Path *p, const Trial **best) {
    const Trial *forms[] = {*best, NULL}, *additive = NULL;
    if (p->plan->logarithmic.dataset != p->plan->plain.dataset) {
        TRY(try_columns(p, true, forms + 1));
        consider(p, forms[1]);
    }
    for (int i = 0; i < COUNT_OF(forms) && forms[i]; i++) {
        const Trial *trial = NULL;
        TRY(try_change(p, forms[i], add_additive_terms, &trial));
        additive = additive ? better(additive, trial) : trial;
        *best = better(better(*best, forms[i]), trial);
    }
    if (additive) consider(p, additive);
    return PLANTED_OK;
}

static planted_status is_nearly_inside(const Path *p, const Trial *trial, bool *is_inside) {
    int votes = 0;
    for (int fold = 0; fold < p->out->folds; fold++) {
        double share = 0;
        TRY(share_outside(trial->folds[fold], &share));
        votes += share < outside_share_max;
    }
    *is_inside = 2 * votes >= p->out->folds;
    return PLANTED_OK;
}

/* Whether it has the indices that were asked for, and each of them led clearly when it came. A weak
 * one might yet give way to a better one from outside the span. */
static bool has_final_span(const Path *p, const Trial *trial) {
    bool is_final = trial->indices == p->plan->indices;
    for (; is_final && trial->parent; trial = trial->parent)
        is_final = trial->indices <= trial->parent->indices || leads(p, trial, trial->parent);
    return is_final;
}

/* A new term keeps its own index only if it does clearly worse within the span of the others.
 * `next` is left alone if it can have neither. */
static planted_status try_further_term(const Path *p, const Trial *from, const Trial **next) {
    const int most = p->plan->indices ? p->plan->indices : INDICES_MAX;
    const Trial *wider = NULL, *inside = NULL;
    bool tries_inside = false;
    if (has_final_span(p, from)) return try_change(p, from, add_term_in_span, next);
    TRY(try_change(p, from, add_index, &wider));
    if (wider->indices > fmax(2, fmax(from->indices, p->plan->indices))) {
        TRY(is_nearly_inside(p, wider, &tries_inside));
        tries_inside |= !leads_by(p, wider, from, progress_margin);
    }
    if (tries_inside) TRY(try_change(p, wider, drop_index, &inside));
    if (inside && (wider->indices > most || !leads(p, wider, inside)))
        *next = inside;
    else if (wider->indices <= most)
        *next = wider;
    return PLANTED_OK;
}

static bool has_room(const Path *p, const Trial *trial) {
    const int64_t rank = p->plan->plain.sample->x.rank;
    return rank > 1 && trial->ridge_count < RIDGE_TERMS_MAX &&
           (trial->indices + 1) * rank <= SPAN_SIZE_MAX;
}

/* The new term did harm or nothing, or REML flattened it in most folds. */
static bool is_futile(const Path *p, const Trial *before, const Trial *after) {
    int flat = 0;
    for (int fold = 0; fold < p->out->folds; fold++)
        flat += after->folds[fold]->freedom < before->folds[fold]->freedom + flat_freedom;
    return 2 * flat > p->out->folds || leads_by(p, before, after, progress_margin) ||
           fabs(after->score.mean_deviance / before->score.mean_deviance - 1) < idle_share;
}

static planted_status try_indices(const Path *p, const Trial *latest) {
    const Trial *best = latest;
    for (int failures = 0; failures < PATIENCE && has_room(p, latest);) {
        const Trial *next = NULL;
        TRY(try_further_term(p, latest, &next));
        if (!next) break;
        consider(p, next);
        const bool is_due = next->indices > latest->indices && next->indices <= p->plan->indices;
        best = is_due || leads_by(p, next, best, progress_margin) ? next : best;
        failures = best == next ? 0 : failures + 1 + is_futile(p, latest, next);
        latest = next;
    }
    return PLANTED_OK;
}

/* Additive terms came first, and may only have stood in for the later indices. */
static planted_status try_without_additive_terms(const Path *p) {
    const Trial *with = chosen(p), *without = NULL;
    if (!with->has_additive_terms || with->ridge_count == 1) return PLANTED_OK;
    TRY(try_change(p, with, drop_additive_terms, &without));
    if (!leads(p, with, without)) choose(p, without);
    return PLANTED_OK;
}

/* The folds have already searched, so the whole table starts from the one that suits it best,
 * by Akaike's criterion. */
static planted_status fit_all_rows(const Path *p) {
    const Job *job = p->single->sample.job;
    const Trial *trial = chosen(p);
    const Subset all = {.count = p->response->rows};
    double *means = NEW(job->scratch, double, all.count), merits[FOLDS] = {0};
    TRY(job_memory(job));
    for (int fold = 0; fold < p->out->folds; fold++) {
        const Sum *sum = trial->folds[fold];
        TRY(sum_values(sum, all, means));
        for (int64_t i = 0; i < all.count; i++)
            means[i] = row_fit(p->response, i, means[i]).mean;
        merits[fold] = -score_means(p->response, means).mean_deviance * (double)all.count -
                       2 * sum->freedom * trial->folds[0]->dispersion;
    }
    p->out->start = (int)largest_at(merits, p->out->folds);
    Sum *sum = p->out->sum = sum_clone(trial->folds[p->out->start]);
    TRY(job_memory(job));
    sum->rows = all;
    if (trial->has_additive_terms) TRY(add_additive_terms(sum));
    return finish_sum(sum);
}

/* Without a signal in one index, only a test of the sum's own can support it. */
static planted_status test_sum(const Path *p) {
    Pursuit *out = p->out;
    double p_value = 1;
    if (out->p_value < SIGNAL_LEVEL || out->chosen == 0) return PLANTED_OK;
    TRY(test_held_out(p->single->task->dataset, p->validation->baseline_means, chosen(p)->means,
                      &p_value));
    /* The sums' folds share the Gaussian that all the rows chose, so each counts as a test. */
    const DirectionPrior *prior = p->single->task->prior;
    const double tests = (out->trial_count - 1) * (double)(prior ? prior->count : 1);
    out->p_value = fmin(out->p_value, p_value * tests / level_share);
    if (!(out->p_value < SIGNAL_LEVEL) && p->plan->indices < 2) out->chosen = 0;
    return PLANTED_OK;
}

planted_status pursue(const PursuitPlan *plan, const Evidence *evidence, const Estimate *single,
                      Pursuit *out) {
    const Validation *validation = validation_of(evidence, single);
    Path path = {plan, single, validation, &plan->plain.sample->response, .out = out};
    const Trial *latest = NULL;
    *out = (Pursuit){{{1, 1, .score = validation->score, validation->means}},
                     .trial_count = 1,
                     .folds = validation->folds,
                     .p_value = evidence->p_value};
    TRY(split_rows(&path));
    TRY(try_columns(&path, false, &latest));
    if (plan->transforms) TRY(try_transforms(&path, &latest));
    if (plan->indices != 1) TRY(try_indices(&path, latest));
    TRY(try_without_additive_terms(&path));
    TRY(test_sum(&path));
    return out->chosen ? fit_all_rows(&path) : PLANTED_OK;
}
