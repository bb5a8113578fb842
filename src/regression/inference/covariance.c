/* With H the penalised information of all the parameters, a matrix R with R'R = H^-1 whitens them:
 * a row's Jacobian j becomes k = R j, and its leverage is w |k|^2. Float32 suffices from there on.
 */
#include "regression/inference/covariance.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "regression/inference/sandwich.h"
#include "regression/solver/penalty.h"

/* The curve's rows of R are L^-1. The others take out what the curve absorbs of each parameter, and
 * whiten the rest on the sphere's tangent space. False if the information is singular. */
static bool find_root(const Estimate *e, double *work, double *root) {
    Newton *newton = e->newton;
    const Candidate *candidate = &e->fit.candidate;
    const Smooth *smooth = &candidate->smooth;
    const int64_t m = curve_size(&smooth->curve), r = parameter_count(&e->sample), size = m + r,
                  rank = e->sample.x.rank;
    newton_project(newton, candidate->direction);
    newton_linearise(newton, candidate);
    if (newton_factor(newton, candidate, 0) == 0) return false;
    for (int64_t i = 0; i < (smooth->curve.is_line ? LINE_FREEDOM : m); i++)
        root[i * size + i] = 1;
    band_forward(&smooth->factor, root, size);
    band_backward(&smooth->factor, newton->coupling, r);
    cholesky_root(newton->system, r, work);
    for (int64_t i = 0; i < r; i++) {
        double *row = root + (m + i) * size, *own = COPY(row + m, work + i * r, r);
        add_scaled(own, -dot(own, candidate->direction, rank), candidate->direction, rank);
        for (int64_t k = 0; k < m; k++)
            row[k] = -dot(newton->coupling + k * r, own, r);
    }
    return true;
}

typedef struct {
    const Estimate *estimate;
    int64_t curve_size, size;
    const float *by_coefficient; /* what each of the curve's coefficients adds to k */
    const float *by_parameter;   /* the same for the others, packed for `multiply` */
    float *jacobian;             /* a tile for each thread */
} Whitening;

static void whiten_rows(void *context, int thread, const Subset *listed, float *rows,
                        float *residuals) {
    const Whitening *w = context;
    const Sample *s = &w->estimate->sample;
    const Newton *newton = w->estimate->newton;
    const int64_t rank = s->x.rank, q = s->linear.rank, r = rank + q, count = listed->count;
    float *jacobian = w->jacobian + r * SANDWICH_TILE * thread;
    ZERO(rows, count * w->size);
    for (int64_t k = 0; k < count; k++) {
        const int64_t i = subset_at(listed, k);
        const CurvePoint point = curve_at(&smooth_of(w->estimate)->curve, newton->index[i]);
        const RowFit fit = row_fit(&newton->response, i, point.value);
        const double root = sqrt(fit.information);
        float basis[BAND];
        for (int a = 0; a < BAND; a++)
            basis[a] = (float)(root * point.basis[a]);
        residuals[k] = (float)(fit.score / root);
        scale_f32(jacobian + k * r, root * point.slope, s->x.z + i * rank, rank);
        if (q) scale_f32(jacobian + k * r + rank, root, s->linear.z + i * q, q);
        kernels()->add_rows(
            &(Rows){w->by_coefficient + point.first * w->size, BAND, w->size, w->size}, NULL, basis,
            rows + k * w->size);
    }
    multiply((Product){count, r, r, by_rows(jacobian, r), .packed = w->by_parameter,
                       .out = rows + w->curve_size, .out_stride = w->size, .accumulate = true},
             1);
}

/* The workspace must be at the estimate's parameters. */
static planted_status find_meat(const Estimate *e, const double *root, double *meat,
                                double *effective_groups) {
    const Job *job = e->sample.job;
    const int64_t m = curve_size(&smooth_of(e)->curve), r = parameter_count(&e->sample),
                  size = m + r;
    const ArenaBlock *mark = job->scratch->newest;
    float *columns = NEW(job->scratch, float, size *size);
    TRY(job_memory(job));
    for (int64_t i = 0; i < size * size; i++)
        columns[i] = (float)root[i % size * size + i / size];
    const Stripes stripes = cut_gram_stripes(job, group_count(&e->sample.response), size);
    Whitening w = {e,
                   m,
                   size,
                   columns,
                   pack_matrix(job->scratch, by_rows(columns + m * size + m, size), r, r),
                   NEW(job->scratch, float, r *SANDWICH_TILE *stripes.threads)};
    TRY(sandwich_meat(&(Influences){stripes, &e->sample.response, size, m,
                                    sqrt(e->fit.dispersion.pearson), whiten_rows, &w},
                      meat, effective_groups));
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

/* The penalty is a prior, whose variance stands for the bias of smoothing (Nychka, 1988). */
static void add_smoothing_bias(const Estimate *e, const double *root, int64_t size, double *meat) {
    const Smooth *smooth = smooth_of(e);
    Curve along = smooth->curve;
    const int m = curve_size(&along);
    const double weight =
        e->fit.dispersion.pearson * (double)e->sample.response.rows * smooth->penalty;
    for (int64_t i = 0; curve_is_spline(&along) && i < size; i++) {
        double pulls[BAND_SIZE_MAX] = {0};
        COPY(along.coefficients, root + i * size, m);
        add_roughness(&along, weight, NULL, pulls);
        for (int64_t k = 0; k < size; k++)
            meat[i * size + k] -= dot(pulls, root + k * size, m);
    }
}

/* A row for each parameter: what it adds to the curve's `m` coefficients, and then to the columns'.
 */
static void map_to_columns(const Sample *s, int64_t m, int64_t full, double *row) {
    for (int64_t i = 0; i < m; i++, row += full)
        row[i] = 1;
    for (int64_t k = 0; k < s->x.rank; k++, row += full)
        add_component(&s->x, k, 1, row + m);
    for (int64_t k = 0; k < s->linear.rank; k++, row += full)
        add_component(&s->linear, k, 1, row + m);
}

/* R' M R, for the columns' own coefficients in place of the components'. A NULL meat is the
 * dispersion times the identity. */
static planted_status assemble(const Estimate *e, const double *root, const double *meat,
                               Covariance *c) {
    const Sample *s = &e->sample;
    const int64_t m = curve_size(&smooth_of(e)->curve), size = m + parameter_count(s),
                  full = m + e->task->dataset->width;
    double *matrix = NEW(s->job->scratch, double, full *full);
    const ArenaBlock *mark = s->job->scratch->newest;
    double *weighted = CLONE(s->job->scratch, double, root, size *size),
           *left = NEW(s->job->scratch, double, 3 * size * full), *right = left + size * full,
           *map = right + size * full;
    TRY(job_memory(s->job));
    if (meat)
        matrix_product(size, size, size, 1, meat, AS_IS, root, AS_IS, 0, weighted);
    else
        rescale(weighted, e->fit.dispersion.effective, size * size);
    Covariance found = {matrix, m, full, .effective_groups = NAN};
    map_to_columns(s, m, full, map);
    matrix_product(size, full, size, 1, root, AS_IS, map, AS_IS, 0, left);
    matrix_product(size, full, size, 1, weighted, AS_IS, map, AS_IS, 0, right);
    for (int64_t i = 0; i < size; i++) {
        const double *rows[] = {root + i * size, weighted + i * size};
        found.squared_angle += dot(rows[0] + m, rows[1] + m, s->x.rank);
        found.linear_variance +=
            dot(rows[0] + m + s->x.rank, rows[1] + m + s->x.rank, s->linear.rank);
    }
    matrix_product(full, full, size, 1, left, TRANSPOSED, right, AS_IS, 0, matrix);
    if (isfinite(mean_of(matrix, full * full))) *c = found;
    arena_rewind(s->job->scratch, mark);
    return PLANTED_OK;
}

static planted_status curve_covariance(const Estimate *e, Covariance *c) {
    const Smooth *smooth = smooth_of(e);
    const int64_t m = curve_size(&smooth->curve);
    double *matrix = NEW(e->sample.job->scratch, double, m *m);
    TRY(job_memory(e->sample.job));
    for (int64_t i = 0; i < (smooth->curve.is_line ? LINE_FREEDOM : m); i++)
        matrix[i * m + i] = e->fit.dispersion.effective;
    band_forward(&smooth->factor, matrix, m);
    band_backward(&smooth->factor, matrix, m);
    *c = (Covariance){matrix, m, m, .effective_groups = NAN};
    return PLANTED_OK;
}

planted_status find_covariances(const Estimate *e, Covariance *modelled, Covariance *robust) {
    const Job *job = e->sample.job;
    TRY(curve_covariance(e, modelled));
    if (!has_full_rank(e)) return PLANTED_OK;
    const int64_t r = parameter_count(&e->sample), size = curve_size(&smooth_of(e)->curve) + r;
    double *root = NEW(job->scratch, double, size *size),
           *meat = NEW(job->scratch, double, size *size), effective_groups = NAN;
    TRY(job_memory(job));
    if (!find_root(e, meat, root)) return PLANTED_OK;
    TRY(assemble(e, root, NULL, modelled));
    if (!robust) return PLANTED_OK;
    TRY(find_meat(e, root, meat, &effective_groups));
    add_smoothing_bias(e, root, size, meat);
    TRY(assemble(e, root, meat, robust));
    robust->effective_groups = effective_groups;
    return PLANTED_OK;
}

double error_along(const Covariance *c, const double *gradient) {
    double variance = 0;
    for (int64_t i = 0; i < c->size; i++)
        if (gradient[i] != 0)
            variance += gradient[i] * dot(c->matrix + i * c->size, gradient, c->size);
    return sqrt(fmax(0, variance));
}

double curve_variance(const Covariance *c, const CurvePoint *point) {
    double variance = 0;
    for (int a = 0; a < BAND; a++)
        variance += point->basis[a] * dot(c->matrix + (point->first + a) * c->size + point->first,
                                          point->basis, BAND);
    return fmax(0, variance);
}
