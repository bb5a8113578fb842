/* A fit far better than a search of noise could give is accepted on its own rows. Any other is
 * cross-validated. bench/table_calibration.py measures the rate of false findings of the whole. */
#include "regression/inference/evidence.h"

#include "linalg/dense.h"
#include "regression/data/ranks.h"
#include "regression/inference/cross_validation.h"
#include "regression/search/search.h"
#include "special/tails.h"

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

/* The in-sample test looks at more rows as `search_freedom` grows, and at ten times as many again
 * unless its first answer is overwhelming. These affect its power and its time. */
enum { FIRST_ROWS_PER_COMPONENT = 20, SECOND_ROWS_PER_COMPONENT = 200 };
static const double overwhelming_p_value = 1e-12;

/* The in-sample test is so conservative that noise usually scores above this. The folds of such a
 * table are not worth the time of random starts. */
static const double hopeless_p_value = 0.999;

/* The score test estimates a covariance matrix, and loses its power with fewer rows than this. */
enum { SCORE_TEST_ROWS_PER_COMPONENT = 20 };

static double correlation(const double *a, const double *b, int64_t n) {
    const double a_mean = mean_of(a, n), b_mean = mean_of(b, n), never_zero = 1e-300;
    double products = 0, a_squares = never_zero, b_squares = never_zero;
    for (int64_t i = 0; i < n; i++) {
        products += (a[i] - a_mean) * (b[i] - b_mean);
        a_squares += square(a[i] - a_mean);
        b_squares += square(b[i] - b_mean);
    }
    return products / sqrt(a_squares) / sqrt(b_squares);
}

/* The rows, times the usual correction for ties. Without ties rank / n is uniform, with variance
 * 1/12, and this gives n. */
static double untied_rows(const double *ranks, int64_t n) {
    double rows = 0;
    for (int64_t i = 0; i < n; i++)
        rows += 12 * square(ranks[i] / (double)n - 0.5);
    return rows;
}

/* It uses ranks because a search can find a direction that isolates one extreme response, which
 * would explain much of the variance and mean nothing. */
planted_status rank_statistic(const Dataset *dataset, const Estimate *estimate, int64_t rows,
                              double *statistic) {
    const double r2_max = 1 - 1e-9; /* keeps the logarithm finite */
    Arena *arena = dataset->job->scratch;
    const int64_t n = smaller(dataset->rows, rows);
    double *fitted = NEW(arena, double, n), *y = NEW(arena, double, n);
    TRY(job_memory(dataset->job));
    for (int64_t i = 0; i < n; i++) {
        fitted[i] = estimate_mean(dataset, estimate, i * dataset->rows / n);
        y[i] = dataset->y[i * dataset->rows / n];
    }
    const double *y_ranks = ranks_of(arena, y, n), *fitted_ranks = ranks_of(arena, fitted, n);
    TRY(job_memory(dataset->job));
    const double untied = untied_rows(y_ranks, n), rank = (double)estimate->sample.rank,
                 residual_freedom = untied - rank - estimate->candidate.smooth.freedom,
                 r2 = fmin(square(correlation(y_ranks, fitted_ranks, n)), r2_max);
    *statistic =
        UNPENALISED_ROWS_PER_COMPONENT * rank < untied ? -residual_freedom * log1p(-r2) : 0;
    return PLANTED_OK;
}

/* A conservative p-value from the rows that were fitted. */
static planted_status test_in_sample(const Dataset *dataset, const Estimate *estimate,
                                     int64_t rows_per_component, double *p_value) {
    const int64_t rank = estimate->sample.rank;
    double statistic = 0;
    TRY(rank_statistic(dataset, estimate, larger(TESTED_ROWS, rows_per_component * rank),
                       &statistic));
    *p_value = chi_squared_tail(statistic, search_freedom(rank));
    return PLANTED_OK;
}

/* Raises `p_value` to that of the score test of a linear trend, with a sandwich variance. */
static planted_status confirm_by_score_test(const Sample *s, double *p_value) {
    const int64_t r = s->rank;
    const double mean = mean_of(s->response.y, s->response.rows);
    double *variance = NEW(s->job->scratch, double, r *r), *score = NEW(s->job->scratch, double, r),
           *term = NEW(s->job->scratch, double, r);
    TRY(job_memory(s->job));
    for (int64_t i = 0; i < s->response.rows; i++) {
        widen(term, s->z + i * r, r);
        rescale(term, s->response.y[i] - mean, r);
        add_scaled(score, 1, term, r);
        for (int64_t k = 0; k < r; k++)
            add_scaled(variance + k * r, term[k], term, r);
    }
    if (!cholesky(variance, r)) return PLANTED_OK;
    COPY(term, score, r);
    cholesky_solve(variance, r, term, 1);
    *p_value = fmax(*p_value, chi_squared_tail(dot(score, term, r), (double)r));
    return PLANTED_OK;
}

/* The F test of least squares, which finds a weak monotone link sooner than cross-validation does.
 * It assumes a constant variance, so a test that does not must confirm any finding. */
static planted_status test_linear_trend(const Sample *s, double *p_value) {
    const double n = (double)s->response.rows, rank = (double)s->rank;
    *p_value =
        rank < n - 2 ? incomplete_beta(1 - sample_linear_r2(s), (n - rank - 1) / 2, rank / 2) : 1;
    if (*p_value > SIGNAL_LEVEL || n < SCORE_TEST_ROWS_PER_COMPONENT * rank) return PLANTED_OK;
    return confirm_by_score_test(s, p_value);
}

static ValidationPlan plan_validation(const Dataset *dataset, const Estimate *searched,
                                      double in_sample_p_value) {
    const bool needs_random_starts =
        searched->random_starts_helped && in_sample_p_value < hopeless_p_value;
    return (ValidationPlan){
        .tries = {[STRATEGY_SEARCH] = true,
                  [STRATEGY_MONOTONE] = !(in_sample_p_value < clear_p_value),
                  [STRATEGY_STEPWISE] = dataset->width >= STEPWISE_COLUMNS_MIN &&
                                        dataset->rows < STEPWISE_ROWS_PER_COLUMN * dataset->width},
        .random_rounds = needs_random_starts ? RANDOM_ROUNDS / 2 : 0};
}

planted_status estimate_with_evidence(const Dataset *dataset, const Sample *sample,
                                      Estimate *estimate, Evidence *evidence) {
    double in_sample = 1, linear = 1;
    estimate->strategy = STRATEGY_SEARCH;
    estimate->random_rounds = RANDOM_ROUNDS;
    TRY(estimate_direction(dataset, sample, estimate));
    TRY(test_in_sample(dataset, estimate, FIRST_ROWS_PER_COMPONENT, &in_sample));
    if (in_sample > overwhelming_p_value && dataset->rows > TESTED_ROWS)
        TRY(test_in_sample(dataset, estimate, SECOND_ROWS_PER_COMPONENT, &in_sample));
    const bool is_clear = in_sample < clear_p_value;
    *evidence = (Evidence){in_sample, NAN, NAN};
    if (is_clear && dataset->rows >= CLEAR_ROWS_PER_COLUMN * dataset->width) return PLANTED_OK;

    Validation validation;
    TRY(cross_validate(dataset, plan_validation(dataset, estimate, in_sample), &validation));
    estimate->strategy = validation.winner;
    if (estimate->strategy != STRATEGY_SEARCH) TRY(estimate_direction(dataset, sample, estimate));
    TRY(test_linear_trend(sample, &linear));
    const double bonferroni = 2 * fmin(linear, validation.p_value);
    *evidence = (Evidence){fmin(is_clear ? in_sample : 1, bonferroni), validation.r2,
                           validation.mean_squared_error};
    return PLANTED_OK;
}
