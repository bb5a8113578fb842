#include "regression/search/classic.h"

#include "linalg/dense.h"
#include "regression/data/ranks.h"
#include "regression/search/moments.h"

/* Ten slices are the custom. There are fewer if a slice would lack the rows for its mean, under
 * SIR, or for its covariance, under SAVE. */
enum { SLICES_MAX = 10, SIR_SLICE_ROWS = 5, SAVE_SLICE_ROWS_PER_COMPONENT = 4 };

/* The dispersion and the spline's penalty depend on each other, so they are found in turn. */
enum { TUNING_ROUNDS = 3 };

/* Adds a slice's share of the kernel: the outer product of its mean for SIR, and the square of its
 * covariance less the identity for SAVE. `weights` average over the slice. */
static planted_status add_slice(const Sample *s, Classic method, const double *weights,
                                double share, double *work, double *kernel) {
    const int64_t r = s->x.rank;
    double *mean = work + r * r;
    sample_moment(s, weights, 0, mean);
    if (method == CLASSIC_SAVE) {
        TRY(second_moment(s, weights, INFINITY, work));
        matrix_product(r, r, 1, -1, mean, AS_IS, mean, AS_IS, 1, work);
        for (int64_t k = 0; k < r; k++)
            work[k * r + k] -= 1;
    }
    const double *factor = method == CLASSIC_SAVE ? work : mean;
    matrix_product(r, r, method == CLASSIC_SAVE ? r : 1, share, factor, TRANSPOSED, factor, AS_IS,
                   1, kernel);
    return PLANTED_OK;
}

static planted_status classic_direction(const Sample *s, Classic method, double *direction) {
    Arena *arena = s->job->scratch;
    const int64_t n = s->response.rows, r = s->x.rank,
                  slice_rows =
                      method == CLASSIC_SAVE ? SAVE_SLICE_ROWS_PER_COMPONENT * r : SIR_SLICE_ROWS,
                  slices = larger(2, smaller(SLICES_MAX, n / slice_rows));
    double *weights = CLONE(arena, double, s->response.y, n), *kernel = NEW(arena, double, r *r),
           *work = NEW(arena, double, r *r + 2 * r), extremes[2];
    const double *ranks = ranks_of(arena, s->response.y, n);
    TRY(job_memory(s->job));
    subtract_mean(weights, n);
    if (method == CLASSIC_PHD) TRY(second_moment(s, weights, INFINITY, kernel));
    for (int64_t slice = 0; method != CLASSIC_PHD && slice < slices; slice++) {
        for (int64_t i = 0; i < n; i++)
            weights[i] = (int64_t)((ranks[i] + 0.5) * (double)slices / (double)n) == slice;
        const double share = mean_of(weights, n);
        if (share == 0) continue;
        rescale(weights, 1 / (share * (double)n), n);
        TRY(add_slice(s, method, weights, share, work, kernel));
    }
    TRY(extreme_eigenvectors(s, kernel, work, extremes));
    COPY(direction, work + (extremes[0] >= -extremes[1] ? 0 : r), r);
    return PLANTED_OK;
}

planted_status estimate_classic(const Sample *s, Classic method, Estimate *estimate) {
    if (UNPENALISED_ROWS_PER_COMPONENT * s->x.rank > s->response.rows)
        return BAD_DATA(
            s->job->error,
            "this method needs at least twice as many rows as columns; use " OPTION("method auto"));
    TRY(estimate_begin(s, estimate));
    Candidate *candidate = &estimate->fit.candidate;
    TRY(classic_direction(s, method, candidate->direction));
    candidate->smooth = smooth_begin_tuned(&s->response);
    for (int round = 0; round < TUNING_ROUNDS; round++)
        TRY(reml_fit(estimate->newton, (RemlControl){0}, &estimate->fit));
    return estimate_finish(estimate);
}
