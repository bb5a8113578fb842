#include "regression/inference/evidence.h"

#include "linalg/dense.h"
#include "random/rng.h"
#include "regression/search/search.h"
#include "regression/search/starts.h"
#include "special/tails.h"

enum {
    FOLDS = 5,
    SWARMS = 8,
    CHECKED_ROWS = 5000,
    SPARSE_WIDTH_MIN = 8,
    SPARSE_ROWS_PER_COLUMN = 10,
    CLEAR_ROWS_PER_COLUMN = 4
};

/* A fit whose bound is below this needs no cross-validation. */
static const double beyond_doubt = 1e-4;

double linear_r2(const Sample *s) {
    const int64_t n = s->response.rows;
    const double *y = s->response.y, mean = mean_of(y, n);
    double *trend = NEW(s->job->scratch, double, s->rank), total = 0;
    if (!trend) return NAN;
    sample_moment(s, y, mean, trend);
    for (int64_t i = 0; i < n; i++)
        total += square(y[i] - mean);
    return fmin(1, dot(trend, trend, s->rank) / (double)n / total);
}

static double correlation(const double *a, const double *b, int64_t n) {
    const double a_mean = mean_of(a, n), b_mean = mean_of(b, n);
    double along = 0, a_energy = 1e-300, b_energy = 1e-300;
    for (int64_t i = 0; i < n; i++) {
        along += (a[i] - a_mean) * (b[i] - b_mean);
        a_energy += square(a[i] - a_mean);
        b_energy += square(b[i] - b_mean);
    }
    return along / sqrt(a_energy) / sqrt(b_energy);
}

/* A conservative p-value from the fit's own rows. It goes by ranks, because a search can single out
 * one wild response; and where most responses tie, only the others count as evidence. */
static planted_status bound_p_value(const Dataset *dataset, const Estimate *estimate,
                                    int64_t rows_per_component, double *p_value) {
    Arena *arena = dataset->job->scratch;
    const int64_t rank = estimate->sample.rank,
                  n = smaller(dataset->rows, larger(CHECKED_ROWS, rows_per_component * rank));
    double *fitted = NEW(arena, double, n), *y = NEW(arena, double, n);
    TRY(job_memory(dataset->job));
    for (int64_t i = 0; i < n; i++) {
        fitted[i] = estimate_mean(dataset, estimate, i * dataset->rows / n);
        y[i] = dataset->y[i * dataset->rows / n];
    }
    const double *y_ranks = ranks_of(arena, y, n), *fitted_ranks = ranks_of(arena, fitted, n);
    TRY(job_memory(dataset->job));
    double untied = 0;
    for (int64_t i = 0; i < n; i++)
        untied += 12 * square(y_ranks[i] / (double)n - 0.5);
    const double rows = untied - (double)rank - estimate->candidate.smooth.freedom;
    const double explained = fmin(square(correlation(y_ranks, fitted_ranks, n)), 1 - 1e-9);
    *p_value = 2 * (double)rank < untied
                   ? chi_squared_tail(-rows * log1p(-explained), search_freedom(rank))
                   : 1;
    return PLANTED_OK;
}

typedef struct {
    bool tried[STRATEGY_COUNT];
    double *predictions[STRATEGY_COUNT]; /* less their fold's training mean */
    double *surprises;                   /* the responses, likewise */
} Validation;

static planted_status validate_fold(const Dataset *dataset, const int64_t *order, int fold,
                                    int swarms, Validation *v) {
    Arena *arena = dataset->job->scratch;
    const ArenaBlock *mark = arena->newest;
    int64_t *training = NEW(arena, int64_t, dataset->rows), count = 0;
    double *coefficients = NEW(arena, double, dataset->width);
    TRY(job_memory(dataset->job));
    for (int64_t i = 0; i < dataset->rows; i++)
        if (order[i] % FOLDS != fold) training[count++] = i;
    Sample sample;
    TRY(sample_whiten(dataset, (Subset){training, NULL, count, dataset->width}, &sample));
    const double mean = mean_of(sample.response.y, count);
    for (Strategy strategy = 0; strategy < STRATEGY_COUNT; strategy++) {
        Estimate estimate = {.strategy = strategy, .swarms = swarms, .coefficients = coefficients};
        if (!v->tried[strategy]) continue;
        TRY(estimate_direction(dataset, &sample, &estimate));
        for (int64_t i = 0; i < dataset->rows; i++) {
            if (order[i] % FOLDS != fold) continue;
            v->predictions[strategy][i] = estimate_mean(dataset, &estimate, i) - mean;
            v->surprises[i] = dataset->y[i] - mean;
        }
    }
    arena_rewind(arena, mark);
    return PLANTED_OK;
}

/* Whether held-out predictions go with the responses. Folds train on each other's rows, which
 * doubles the sum's variance. */
static double agreement_p_value(const double *predictions, const double *responses, int64_t n) {
    double variance = 0;
    for (int64_t i = 0; i < n; i++)
        variance += square(predictions[i] * responses[i]);
    return variance > 0 ? normal_tail(dot(predictions, responses, n) / sqrt(2 * variance)) : 1;
}

static double mean_squared_gap(const double *a, const double *b, int64_t n) {
    double sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += square(a[i] - b[i]);
    return sum / (double)n;
}

static planted_status cross_validate(const Dataset *dataset, int swarms, bool search_is_sure,
                                     Strategy *winner, Evidence *evidence) {
    const Job *job = dataset->job;
    const int64_t n = dataset->rows;
    Validation v = {.tried = {true, !search_is_sure,
                              dataset->width >= SPARSE_WIDTH_MIN &&
                                  n < SPARSE_ROWS_PER_COLUMN * dataset->width},
                    .surprises = NEW(job->scratch, double, n)};
    int64_t *order = NEW(job->scratch, int64_t, n);
    for (int i = 0; i < STRATEGY_COUNT; i++)
        v.predictions[i] = NEW(job->scratch, double, n);
    TRY(job_memory(job));
    Rng rng = rng_open((RngKey){job->seed, PURPOSE_SHUFFLE, 0});
    rng_permutation(&rng, order, n);
    for (int fold = 0; fold < FOLDS; fold++)
        TRY(validate_fold(dataset, order, fold, swarms, &v));

    double least = INFINITY;
    for (Strategy strategy = 0; strategy < STRATEGY_COUNT; strategy++) {
        if (!v.tried[strategy]) continue;
        /* Choosing columns costs the standard errors, and is the least stable, so it must win
         * clearly. */
        double error = mean_squared_gap(v.predictions[strategy], v.surprises, n),
               handicapped = error * (strategy == STRATEGY_STEPWISE ? 1.1 : 1);
        if (handicapped >= least) continue;
        least = handicapped;
        *winner = strategy;
        evidence->held_out_error = error;
    }
    evidence->held_out_r2 =
        1 - evidence->held_out_error * (double)n / dot(v.surprises, v.surprises, n);
    evidence->p_value = agreement_p_value(v.predictions[*winner], v.surprises, n);
    return PLANTED_OK;
}

/* Least squares gives the most powerful test of a weak monotone link. Its F test assumes even
 * noise, so the score test with the noise as it lies must agree, where there are rows enough. */
static planted_status test_linear_trend(const Sample *s, double *p_value) {
    const int64_t rows = s->response.rows, r = s->rank;
    const double n = (double)rows, rank = (double)r, mean = mean_of(s->response.y, rows);
    *p_value = rank < n - 2 ? incomplete_beta(1 - linear_r2(s), (n - rank - 1) / 2, rank / 2) : 1;
    if (*p_value > 0.05 || rows < 20 * r) return PLANTED_OK;
    double *variance = NEW(s->job->scratch, double, r *r),
           *score = NEW(s->job->scratch, double, 2 * r), *term = score + r;
    TRY(job_memory(s->job));
    for (int64_t i = 0; i < rows; i++) {
        widen(term, s->z + i * r, r);
        rescale(term, s->response.y[i] - mean, r);
        add_scaled(score, 1, term, r);
        for (int64_t k = 0; k < r; k++)
            add_scaled(variance + k * r, term[k], term, r);
    }
    if (!cholesky(variance, r)) return PLANTED_OK;
    COPY(term, score, r);
    cholesky_solve(variance, r, term, 1);
    *p_value = fmax(*p_value, chi_squared_tail(dot(score, term, r), rank));
    return PLANTED_OK;
}

planted_status estimate_with_evidence(const Dataset *dataset, const Sample *sample,
                                      Estimate *estimate, Evidence *evidence) {
    double bound = 1, linear = 1;
    estimate->strategy = STRATEGY_SEARCH;
    estimate->swarms = SWARMS;
    TRY(estimate_direction(dataset, sample, estimate));
    TRY(bound_p_value(dataset, estimate, 20, &bound));
    if (bound > 1e-12 && dataset->rows > CHECKED_ROWS)
        TRY(bound_p_value(dataset, estimate, 200, &bound));
    const bool sure = bound < beyond_doubt;
    *evidence = (Evidence){bound, NAN, NAN};
    if (sure && dataset->rows >= CLEAR_ROWS_PER_COLUMN * dataset->width) return PLANTED_OK;

    /* Folds need the costly random starts only if the whole table's fit owes something to them. */
    TRY(cross_validate(dataset, estimate->swarms > 0 && bound < 0.999 ? SWARMS / 2 : 0, sure,
                       &estimate->strategy, evidence));
    if (estimate->strategy != STRATEGY_SEARCH) TRY(estimate_direction(dataset, sample, estimate));
    TRY(test_linear_trend(sample, &linear));
    evidence->p_value = fmin(sure ? bound : 1, 2 * fmin(linear, evidence->p_value));
    return PLANTED_OK;
}

planted_status test_linearity(const Estimate *estimate, const Evidence *evidence, double *p_value) {
    const Sample *s = &estimate->sample;
    const Smooth *curved = &estimate->candidate.smooth;
    const double n = (double)s->response.rows,
                 left = fmax(1, n - curved->freedom - estimate->freedom);
    Candidate line = {CLONE(s->job->scratch, double, estimate->candidate.direction, s->rank),
                      smooth_begin(&s->response, 4, LINE_PENALTY), estimate->candidate.ridge};
    TRY(job_memory(s->job));
    newton_fit_curve(estimate->newton, &line, false);
    /* Only a link that is nearly straight needs the line's own best direction. */
    if (line.smooth.deviance < 1.5 * curved->deviance)
        newton_descend(estimate->newton, &line, (NewtonControl){8, 1e-5, false});
    const double gain = line.smooth.deviance - curved->deviance;
    /* The direction of a weak fit is loose, and a curve profits from that freedom too. */
    const double extra =
        fmax(curved->freedom - 2, 0) + 1 +
        (isnan(evidence->held_out_r2) || evidence->held_out_r2 > 0.2 ? 0 : estimate->freedom);
    if (s->response.family == FAMILY_BINOMIAL)
        *p_value = chi_squared_tail(gain, extra);
    else
        *p_value = gain > 1e-9 * n ? incomplete_beta(curved->deviance / line.smooth.deviance,
                                                     left / 2, extra / 2)
                                   : 1;
    return PLANTED_OK;
}

/* Fits an index to the residuals of one half of the rows, and predicts those of the other. */
static planted_status predict_other_half(const Sample *all, int half, double *predictions) {
    const int64_t r = all->rank, middle = all->response.rows / 2, first = half ? middle : 0;
    Sample s = *all;
    s.z += first * r;
    s.response.y += first;
    s.response.rows = middle;
    double *starts = NEW(s.job->scratch, double, (HESSIAN_STARTS + COLUMN_STARTS) * r),
           eigenvalues[2];
    Newton newton;
    TRY(newton_create(&s, &newton));
    TRY(hessian_starts(&s, s.response.y, starts, eigenvalues));
    TRY(column_starts(&s, starts + HESSIAN_STARTS * r));
    Candidate best = {.direction = starts, .smooth.objective = INFINITY};
    for (int i = 0; i <= HESSIAN_STARTS; i++) {
        Candidate candidate = {starts + i * r, {.curve.segments = 8, .penalty = 1e-4}, 0};
        newton_descend(&newton, &candidate, (NewtonControl){middle > 20 * r ? 2 : 0, 1e-2, false});
        if (i == 0 || candidate.smooth.objective < best.smooth.objective) best = candidate;
    }
    newton_fit_curve(&newton, &best, true);
    s.z = all->z + (middle - first) * r;
    newton_project(&newton, best.direction);
    for (int64_t i = 0; i < middle; i++)
        predictions[middle - first + i] = curve_at(&best.smooth.curve, newton.index[i]).value;
    return PLANTED_OK;
}

planted_status test_second_index(const Estimate *estimate, const double *residuals,
                                 double *p_value) {
    const Sample *s = &estimate->sample;
    const int64_t r = s->rank, n = smaller(s->response.rows, CHECKED_ROWS) / 2 * 2;
    *p_value = 1;
    if (r < 2 || n < 40) return PLANTED_OK;
    /* Alternate rows make the halves, so that a sorted table splits evenly. */
    float *z = NEW(s->job->scratch, float, n *r);
    double *y = NEW(s->job->scratch, double, n), *predictions = NEW(s->job->scratch, double, n);
    TRY(job_memory(s->job));
    for (int64_t i = 0; i < n; i++) {
        const int64_t from = i * s->response.rows / n, to = i / 2 + i % 2 * (n / 2);
        COPY(z + to * r, s->z + from * r, r);
        y[to] = residuals[from];
    }
    Sample halves = *s;
    halves.z = z;
    halves.response = (Response){y, n, FAMILY_GAUSSIAN};
    for (int half = 0; half < 2; half++)
        TRY(predict_other_half(&halves, half, predictions));
    *p_value = agreement_p_value(predictions, y, n);
    return PLANTED_OK;
}
