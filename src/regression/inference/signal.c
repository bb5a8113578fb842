#include "regression/inference/signal.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "regression/data/ranks.h"
#include "regression/search/search.h"
#include "special/tails.h"

/* The in-sample test looks at more rows as `search_freedom` grows, and at ten times as many again
 * unless its first answer is overwhelming. These affect its power and its time. */
enum { FIRST_ROWS_PER_COMPONENT = 20, SECOND_ROWS_PER_COMPONENT = 200 };
static const double overwhelming_p_value = 1e-12;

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
 * would explain much of the variance and mean nothing. A group counts as one row. */
planted_status rank_statistic(const Baseline *baseline, const Estimate *estimate, int64_t rows,
                              double *statistic) {
    const double r2_max = 1 - 1e-9; /* keeps the logarithm finite */
    const Sample *s = &estimate->sample;
    Arena *arena = s->job->scratch;
    const int64_t all = s->response.rows, n = smaller(all, rows);
    double *fitted = NEW(arena, double, n), *y = NEW(arena, double, n);
    TRY(job_memory(s->job));
    newton_project(estimate->newton, estimate->fit.candidate.direction);
    for (int64_t i = 0; i < n; i++) {
        fitted[i] =
            curve_at(&smooth_of(estimate)->curve, estimate->newton->index[i * all / n]).value;
        y[i] = (is_adjusted(s) ? &baseline->working : s)->response.y[i * all / n];
    }
    const double *y_ranks = ranks_of(arena, y, n), *fitted_ranks = ranks_of(arena, fitted, n);
    TRY(job_memory(s->job));
    const double independent = fmin(1, effective_groups(&s->response) / (double)n),
                 untied = untied_rows(y_ranks, n) * independent, rank = (double)parameter_count(s),
                 residual_freedom = untied - rank - smooth_of(estimate)->freedom,
                 r2 = fmin(square(correlation(y_ranks, fitted_ranks, n)), r2_max);
    *statistic =
        UNPENALISED_ROWS_PER_COMPONENT * rank < untied ? -residual_freedom * log1p(-r2) : 0;
    return PLANTED_OK;
}

/* Outside least squares, the ranks of the residuals depend on the baseline's mean, which the
 * columns may predict. There the test is not valid. */
planted_status test_in_sample(const Baseline *baseline, const Estimate *estimate, double *p_value) {
    const Sample *s = &estimate->sample;
    const int64_t rows[] = {larger(TESTED_ROWS, FIRST_ROWS_PER_COMPONENT * s->x.rank),
                            larger(TESTED_ROWS, SECOND_ROWS_PER_COMPONENT * s->x.rank)};
    *p_value = 1;
    if (is_adjusted(s) && !family_traits(s->response.family).is_least_squares) return PLANTED_OK;
    for (int look = 0; look < COUNT_OF(rows) && *p_value > overwhelming_p_value; look++) {
        double statistic = 0;
        TRY(rank_statistic(baseline, estimate, rows[look], &statistic));
        *p_value = chi_squared_tail(statistic, search_freedom(s->x.rank));
        if (rows[0] >= s->response.rows || rows[0] == rows[1]) break;
    }
    return PLANTED_OK;
}

/* The score test, with a sandwich variance that adds up the scores within each group. */
static planted_status score_test(const Baseline *b, double *p_value) {
    enum { TILE = 128 };
    const Sample *s = &b->sample;
    const int64_t r = s->x.rank, groups = group_count(&s->response);
    double *variance = NEW(s->job->scratch, double, r *r), *score = NEW(s->job->scratch, double, r),
           *row = NEW(s->job->scratch, double, r), *tile = NEW(s->job->scratch, double, TILE *r);
    TRY(job_memory(s->job));
    for (int64_t g = 0; g < groups; g++) {
        double *term = ZERO(tile + g % TILE * r, r);
        for (int64_t k = 0; k < group_size(&s->response, g); k++) {
            const int64_t i = group_member(&s->response, g, k);
            widen(row, s->x.z + i * r, r);
            add_scaled(term, b->scores[i], row, r);
        }
        add_scaled(score, 1, term, r);
        if (g % TILE == TILE - 1 || g == groups - 1) add_gram(tile, g % TILE + 1, r, variance);
    }
    *p_value = 1;
    if (groups <= r || !cholesky(variance, r)) return PLANTED_OK;
    cholesky_solve(variance, r, COPY(row, score, r), 1);
    *p_value = chi_squared_tail(dot(score, row, r), (double)r);
    return PLANTED_OK;
}

static planted_status explained_share(const Sample *s, const double *scores, double *share) {
    const int64_t n = s->response.rows;
    double *trend = NEW(s->job->scratch, double, s->x.rank);
    TRY(job_memory(s->job));
    sample_moment(s, scores, 0, trend);
    *share = fmin(1, dot(trend, trend, s->x.rank) / (double)n / dot(scores, scores, n));
    return PLANTED_OK;
}

/* The F test of least squares. Heavy tails in the response and uneven leverages together widen the
 * law of R^2 over shuffles of the rows, so its degrees of freedom are cut to match (Box and Watson,
 * 1962). Sparse 0/1 columns and a skewed target do both. */
static planted_status f_test(const Baseline *b, double *p_value) {
    const Sample *s = &b->sample;
    const double n = (double)s->response.rows, rank = (double)s->x.rank,
                 left = n - 1 - (double)s->linear.rank - rank,
                 variance = dot(b->scores, b->scores, s->response.rows) / n;
    double r2 = 0, kurtosis = -3, unevenness = 0;
    TRY(explained_share(s, b->scores, &r2));
    for (int64_t i = 0; i < s->response.rows; i++) {
        const float *z = s->x.z + i * s->x.rank;
        kurtosis += square(square(b->scores[i]) / variance) / n;
        unevenness += square((dot_f32(z, z, s->x.rank) - rank) / n);
    }
    const double size = (rank + left) / 2,
                 widening = 1 + fmax(0, kurtosis) * unevenness * (rank + left) / (2 * rank * left),
                 kept = fmax(1, (size + 1) / widening - 1) / size;
    *p_value =
        left > 1 && variance > 0 ? incomplete_beta(1 - r2, kept * left / 2, kept * rank / 2) : 1;
    return PLANTED_OK;
}

/* The F test needs rows that are alike and independent, and the score test many of them. Where both
 * apply, both must reject. */
planted_status test_linear_trend(const Baseline *b, double *p_value) {
    const Sample *s = &b->sample;
    const bool are_alike = !b->working.response.weights && !s->response.groups.of_row;
    double robust = 0;
    *p_value = 0;
    if (are_alike) TRY(f_test(b, p_value));
    if (are_alike &&
        (*p_value > SIGNAL_LEVEL || s->response.rows < SCORE_TEST_ROWS_PER_COMPONENT * s->x.rank))
        return PLANTED_OK;
    TRY(score_test(b, &robust));
    *p_value = fmax(*p_value, robust);
    return PLANTED_OK;
}
