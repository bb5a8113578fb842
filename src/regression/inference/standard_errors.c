#include "regression/inference/standard_errors.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"

enum { TILE = 64 };

/* A row with a leverage near 1 has a residual near 0, and their ratio would be mostly rounding. So
 * no score is inflated more than 20 times. */
static const double unexplained_min = 0.05;

/* The inverse of the information on the tangent space. */
static bool invert_information(Newton *newton, const Candidate *candidate, double *inverse) {
    const int64_t r = newton->sample->rank;
    newton_linearise(newton, candidate);
    const double along = newton_factor(newton, candidate, 0);
    if (along == 0) return false;
    for (int64_t i = 0; i < r; i++)
        inverse[i * r + i] = 1;
    cholesky_solve(newton->system, r, inverse, r);
    for (int64_t i = 0; i < r; i++)
        add_scaled(inverse + i * r, -candidate->direction[i] / along, candidate->direction, r);
    return true;
}

/* The sandwich is the sum of u u' over the rows, where u is how far the direction would move if the
 * row were left out: inverse information x the row's Jacobian x its score / (1 - its leverage). */
typedef struct {
    const Estimate *estimate;
    const float *inverse;        /* of the information, packed for `multiply` */
    const float *absorbed;       /* H^-1 B'WJ: how the curve's coefficients make up for a turn */
    Band curve_inverse;          /* H^-1 */
    float *jacobian, *influence; /* for a tile of rows; the latter holds each row's u */
    double sum, sum_of_squares;  /* of |u|^2 */
} Sandwich;

static void find_influences(Sandwich *w, int64_t first, int64_t count) {
    const Sample *s = &w->estimate->sample;
    const Curve *curve = &w->estimate->candidate.smooth.curve;
    const Family family = s->response.family;
    const int64_t r = s->rank;
    double weights[TILE], scores[TILE], curve_leverages[TILE];
    for (int64_t i = 0; i < count; i++) {
        const CurvePoint point = curve_at(curve, w->estimate->newton->index[first + i]);
        const double mean = family_mean(family, point.value);
        const float basis[BAND] = {(float)-point.basis[0], (float)-point.basis[1],
                                   (float)-point.basis[2], (float)-point.basis[3]};
        weights[i] = family_weight(family, mean);
        scores[i] = family_score(family, s->response.y[first + i], mean);
        curve_leverages[i] = band_form(&w->curve_inverse, point.basis, point.first, BAND);
        scale_f32(w->jacobian + i * r, point.slope, s->z + (first + i) * r, r);
        kernels()->add_rows(&(Rows){w->absorbed + point.first * r, BAND, r, r}, NULL, basis,
                            w->jacobian + i * r);
    }
    multiply((Product){count, r, r, by_rows(w->jacobian, r), .packed = w->inverse,
                       .out = w->influence, .out_stride = r},
             1);
    for (int64_t i = 0; i < count; i++) {
        float *u = w->influence + i * r;
        const double leverage =
            weights[i] * (dot_f32(u, w->jacobian + i * r, r) + curve_leverages[i]);
        scale_f32(u, scores[i] / fmax(1 - leverage, unexplained_min), u, r);
        const double size = dot_f32(u, u, r);
        w->sum += size;
        w->sum_of_squares += square(size);
    }
}

/* `inverse` is that of the information, for which the workspace has just been linearised. */
static planted_status sandwich_begin(const Estimate *estimate, const double *inverse, Sandwich *w) {
    const Job *job = estimate->sample.job;
    const Smooth *smooth = &estimate->candidate.smooth;
    const int64_t r = estimate->sample.rank, size = smooth->curve.segments + 3;
    float *narrowed = NEW(job->scratch, float, r *r), *absorbed = NEW(job->scratch, float, size *r);
    TRY(job_memory(job));
    narrow(narrowed, inverse, r * r);
    band_backward(&smooth->factor, estimate->newton->coupling, r);
    narrow(absorbed, estimate->newton->coupling, size * r);
    *w = (Sandwich){estimate,
                    pack_matrix(job->scratch, by_rows(narrowed, r), r, r),
                    absorbed,
                    band_inverse(&smooth->factor),
                    .jacobian = NEW(job->scratch, float, TILE *r),
                    .influence = NEW(job->scratch, float, TILE *r)};
    return job_memory(job);
}

planted_status direction_covariance(const Estimate *estimate, Covariance *covariance) {
    const Job *job = estimate->sample.job;
    const int64_t n = estimate->sample.response.rows, r = estimate->sample.rank;
    double *matrix = NEW(job->scratch, double, r *r), trace = 0;
    float *sums = NEW(job->scratch, float, r *r);
    TRY(job_memory(job));
    *covariance = (Covariance){NULL, NAN, NAN};
    newton_project(estimate->newton, estimate->candidate.direction);
    if (!invert_information(estimate->newton, &estimate->candidate, matrix)) return PLANTED_OK;
    Sandwich w;
    TRY(sandwich_begin(estimate, matrix, &w));
    for (int64_t first = 0; first < n; first += TILE) {
        const int64_t count = smaller(TILE, n - first);
        find_influences(&w, first, count);
        multiply((Product){r, r, count, transposed(w.influence, r), by_rows(w.influence, r),
                           .out = sums, .out_stride = r, .accumulate = first > 0, .lower = true},
                 1);
        TRY(job_progress(job, "standard errors", (double)first / (double)n));
    }
    widen(matrix, sums, r * r);
    mirror_lower(matrix, r);
    for (int64_t k = 0; k < r; k++)
        trace += matrix[k * r + k];
    if (isfinite(mean_of(matrix, r * r)))
        *covariance = (Covariance){matrix, trace, square(w.sum) / w.sum_of_squares};
    return PLANTED_OK;
}

planted_status unit_direction(const Estimate *estimate, int64_t width, const double *units,
                              const double *covariance, double *direction, double *errors) {
    const Sample *s = &estimate->sample;
    const int64_t r = s->rank;
    double largest = 0;
    for (int64_t j = 0; j < width; j++) {
        direction[j] = estimate->coefficients[j] * (units ? units[j] : 1);
        largest = fmax(largest, fabs(direction[j]));
    }
    rescale(direction, 1 / largest, width); /* units may be too extreme to square */
    const double norm = largest * normalise(direction, width);
    if (!covariance) return PLANTED_OK;
    /* Row k is the derivative of the unit vector in the direction's k-th component. */
    double *jacobian = NEW(s->job->scratch, double, r *width),
           *product = NEW(s->job->scratch, double, r *width);
    TRY(job_memory(s->job));
    for (int64_t k = 0; k < r; k++) {
        double *row = jacobian + k * width;
        for (int64_t j = 0; j < width; j++)
            row[j] =
                s->axes[k * width + j] / sqrt(s->variances[k]) * ((units ? units[j] : 1) / norm);
        add_scaled(row, -dot(row, direction, width), direction, width);
    }
    matrix_product(r, width, r, 1, covariance, AS_IS, jacobian, AS_IS, 0, product);
    for (int64_t j = 0; j < width; j++) {
        double variance = 0;
        for (int64_t k = 0; k < r; k++)
            variance += jacobian[k * width + j] * product[k * width + j];
        errors[j] = sqrt(fmax(variance, 0));
    }
    return PLANTED_OK;
}
