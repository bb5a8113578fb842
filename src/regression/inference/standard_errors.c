#include "regression/inference/standard_errors.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"

enum { TILE = 64 };

/* The inverse of the curvature on the tangent space. */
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

planted_status direction_covariance(const Estimate *estimate, double **covariance,
                                    double *effective_rows) {
    const Sample *s = &estimate->sample;
    const Smooth *smooth = &estimate->candidate.smooth;
    const Family family = s->response.family;
    const int64_t r = s->rank, size = smooth->curve.segments + 3;
    Arena *arena = s->job->scratch;
    double *matrix = NEW(arena, double, r *r), weights[TILE], residuals[TILE],
           curve_leverages[TILE];
    float *inverse = NEW(arena, float, r *r), *absorbed = NEW(arena, float, size *r),
          *sums = NEW(arena, float, r *r);
    float *jacobian = NEW(arena, float, TILE *r), *influence = NEW(arena, float, TILE *r);
    Newton *newton = estimate->newton;
    TRY(job_memory(s->job));
    newton_project(newton, estimate->candidate.direction);
    *covariance = NULL;
    if (!invert_information(newton, &estimate->candidate, matrix)) return PLANTED_OK;
    narrow(inverse, matrix, r * r);
    const float *packed = pack_matrix(arena, by_rows(inverse, r), r, r);
    TRY(job_memory(s->job));
    band_backward(&smooth->factor, newton->coupling, r);
    narrow(absorbed, newton->coupling, size * r); /* H^-1 B'J: what the curve absorbs of a turn */
    const Band curve_inverse = band_inverse(&smooth->factor);
    double pulls = 0, squared_pulls = 0;

    for (int64_t first = 0; first < s->response.rows; first += TILE) {
        const int64_t count = smaller(TILE, s->response.rows - first);
        for (int64_t i = 0; i < count; i++) {
            const CurvePoint point = curve_at(&smooth->curve, newton->index[first + i]);
            const double mean = family_mean(family, point.value);
            const float basis[BAND] = {(float)-point.basis[0], (float)-point.basis[1],
                                       (float)-point.basis[2], (float)-point.basis[3]};
            weights[i] = family_variance(family, mean);
            residuals[i] = s->response.y[first + i] - mean;
            curve_leverages[i] = band_form(&curve_inverse, point.basis, point.first, BAND);
            scale_f32(jacobian + i * r, point.slope, s->z + (first + i) * r, r);
            kernels()->add_rows(&(Rows){absorbed + point.first * r, BAND, r, r}, NULL, basis,
                                jacobian + i * r);
        }
        multiply((Product){count, r, r, by_rows(jacobian, r), .packed = packed, .out = influence,
                           .out_stride = r},
                 1);
        for (int64_t i = 0; i < count; i++) {
            double leverage =
                weights[i] * (dot_f32(influence + i * r, jacobian + i * r, r) + curve_leverages[i]);
            scale_f32(influence + i * r, residuals[i] / fmax(1 - leverage, 0.05), influence + i * r,
                      r);
            const double pull = dot_f32(influence + i * r, influence + i * r, r);
            pulls += pull;
            squared_pulls += square(pull);
        }
        multiply((Product){r, r, count, transposed(influence, r), by_rows(influence, r),
                           .out = sums, .out_stride = r, .accumulate = first > 0, .lower = true},
                 1);
        TRY(job_progress(s->job, "standard errors", (double)first / (double)s->response.rows));
    }
    widen(matrix, sums, r * r);
    mirror_lower(matrix, r);
    *effective_rows = square(pulls) / squared_pulls;
    if (isfinite(mean_of(matrix, r * r))) *covariance = matrix;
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
    double *turns = NEW(s->job->scratch, double, r *width),
           *spread = NEW(s->job->scratch, double, r *width);
    TRY(job_memory(s->job));
    for (int64_t k = 0; k < r; k++) {
        double *turn = turns + k * width;
        for (int64_t j = 0; j < width; j++)
            turn[j] =
                s->axes[k * width + j] / sqrt(s->variances[k]) * ((units ? units[j] : 1) / norm);
        add_scaled(turn, -dot(turn, direction, width), direction, width);
    }
    matrix_product(r, width, r, 1, covariance, AS_IS, turns, AS_IS, 0, spread);
    for (int64_t j = 0; j < width; j++) {
        double variance = 0;
        for (int64_t k = 0; k < r; k++)
            variance += turns[k * width + j] * spread[k * width + j];
        errors[j] = sqrt(fmax(variance, 0));
    }
    return PLANTED_OK;
}
