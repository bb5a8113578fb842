#include "regression/search/starts.h"

#include "linalg/subspace.h"
#include "linalg/vectors.h"
#include "regression/data/ranks.h"
#include "regression/search/moments.h"
#include "regression/solver/newton.h"

/* The powers of the response's rank that stand in for SIR's slices. */
enum { RANK_POLYNOMIALS = 4 };

/* A start need not be exact, so single columns are compared on a quarter of a long table. */
enum { COLUMN_ROWS_MIN = 500, COLUMN_ROWS_DIVISOR = 4 };

/* The response is winsorised at this many standard deviations, a common convention. */
static const double winsor_limit = 3;

planted_status hessian_starts(const Sample *s, const double *weights, double *starts) {
    /* A Gaussian row's |z|^2 has mean r and variance 2r. The cap is at least 2.8 standard
     * deviations above that mean, so it acts mostly on heavy tails. */
    const double cap = 2 * (double)s->x.rank + 4;
    double *matrix = NEW(s->job->scratch, double, s->x.rank * s->x.rank), eigenvalues[2];
    TRY(second_moment(s, weights, cap, matrix));
    return extreme_eigenvectors(s, matrix, starts, eigenvalues);
}

static void column_direction(const Sample *s, int64_t column, double *direction) {
    const double *axes = s->x.duals ? s->x.duals : s->x.axes;
    for (int64_t k = 0; k < s->x.rank; k++)
        direction[k] = axes[k * s->x.columns.count + column] * sqrt(s->x.variances[k]);
    normalise(direction, s->x.rank);
}

planted_status column_starts(const Sample *s, double *starts) {
    const int64_t n = s->response.rows, r = s->x.rank, p = s->x.columns.count;
    double *direction = NEW(s->job->scratch, double, r), *merits = NEW(s->job->scratch, double, p);
    TRY(job_memory(s->job));
    Sample subsample;
    Newton newton;
    TRY(sample_draw(s, smaller(n, larger(COLUMN_ROWS_MIN, n / COLUMN_ROWS_DIVISOR)), r,
                    &subsample));
    TRY(newton_create(&subsample, &newton));
    for (int64_t j = 0; j < p; j++) {
        Candidate column = {direction, smooth_begin_rough(), 0};
        column_direction(s, j, direction);
        newton_fit_curve(&newton, &column, false);
        merits[j] = -column.smooth.objective;
        TRY(job_poll(s->job));
    }
    for (int64_t i = 0; i < smaller(p, COLUMN_STARTS); i++) {
        const int64_t best = largest_at(merits, p);
        column_direction(s, best, starts + i * r);
        merits[best] = -INFINITY;
    }
    return PLANTED_OK;
}

/* Row d of `powers` is the response's rank, scaled to (-1, 1), to the power d + 1, less its mean.
 */
static void fill_rank_polynomials(const double *ranks, int64_t n, double *powers) {
    for (int degree = 0; degree < RANK_POLYNOMIALS; degree++)
        for (int64_t i = 0; i < n; i++)
            powers[degree * n + i] = (2 * (ranks[i] + 0.5) / (double)n - 1) *
                                     (degree ? powers[(degree - 1) * n + i] : 1);
    for (int degree = 0; degree < RANK_POLYNOMIALS; degree++)
        subtract_mean(powers + degree * n, n);
}

/* The direction most correlated with any mixture of the rank polynomials: a smooth kind of SIR. */
static planted_status inverse_regression_start(const Sample *s, const double *polynomials,
                                               double *start) {
    const int64_t n = s->response.rows, r = s->x.rank;
    float *basis = NEW(s->job->scratch, float, RANK_POLYNOMIALS *n),
          *moments = NEW(s->job->scratch, float, RANK_POLYNOMIALS *r);
    double energies[RANK_POLYNOMIALS];
    TRY(job_memory(s->job));
    narrow(basis, polynomials, RANK_POLYNOMIALS * n);
    TRY(orthonormalise(basis, RANK_POLYNOMIALS, n, s->job->scratch, s->job->error));
    multiply((Product){RANK_POLYNOMIALS, r, n, by_rows(basis, n), by_rows(s->x.z, r),
                       .out = moments, .out_stride = r},
             1);
    TRY(diagonalise_rows(moments, RANK_POLYNOMIALS, r, energies, s->job->scratch, s->job->error));
    widen(start, moments, r);
    return PLANTED_OK;
}

planted_status moment_starts(const Sample *s, double *starts) {
    const int64_t n = s->response.rows, r = s->x.rank;
    double *y = CLONE(s->job->scratch, double, s->response.y, n),
           *weights = NEW(s->job->scratch, double, n),
           *powers = NEW(s->job->scratch, double, RANK_POLYNOMIALS *n);
    const double *ranks = ranks_of(s->job->scratch, s->response.y, n);
    TRY(job_memory(s->job));
    subtract_mean(y, n);
    fill_rank_polynomials(ranks, n, powers);
    const double limit = winsor_limit * sqrt(dot(y, y, n) / (double)n);
    for (int64_t i = 0; i < n; i++)
        weights[i] = clamp(y[i], -limit, limit);
    subtract_mean(weights, n);

    sample_moment(s, y, 0, starts);
    TRY(inverse_regression_start(s, powers, starts + r));
    double *next = starts + 2 * r;
    /* The rank, its square, and the winsorised response. */
    const double *hessian_weights[] = {powers, powers + n, weights};
    for (int i = 0; i < COUNT_OF(hessian_weights); i++, next += HESSIAN_STARTS * r)
        TRY(hessian_starts(s, hessian_weights[i], next));
    /* The partial trace of the third Hermite tensor, for odd links with no linear part. */
    for (int64_t i = 0; i < n; i++)
        weights[i] = y[i] * (dot_f32(s->x.z + i * r, s->x.z + i * r, r) - (double)r - 2);
    sample_moment(s, weights, 0, next);
    return column_starts(s, next + r);
}
