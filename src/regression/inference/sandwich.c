#include "regression/inference/sandwich.h"

#include "linalg/vectors.h"

enum { TILE = 64, FLOAT_ROWS = 1024 /* summed in float32 */ };

/* A row with a leverage near 1 has a residual near 0, which says nothing of its noise. Above this
 * leverage, the likelihood's own variance stands in. */
static const double leverage_max = 0.98;

/* Conjugate gradients stop at this share of the first squared residual, which is float32's limit.
 */
static const double solved_share = 1e-12;

typedef struct {
    const Estimate *estimate;
    int64_t curve_size, size;
    const float *by_coefficient; /* what each of the curve's coefficients adds to k */
    const float *by_parameter;   /* the same for the others, packed for `multiply` */
    float *jacobian;             /* for a tile */
    float *rows, *residuals;     /* each row's k times the root of its information; and Pearson's */
    float *influences, *work;
} Sandwich;

/* For up to a tile of rows: those from `first` on, in the order of the groups. */
static void whiten_rows(const Sandwich *w, int64_t first, int64_t count, float *rows,
                        float *residuals) {
    const Sample *s = &w->estimate->sample;
    const Newton *newton = w->estimate->newton;
    const int64_t rank = s->x.rank, q = s->linear.rank, r = rank + q;
    ZERO(rows, count * w->size);
    for (int64_t k = 0; k < count; k++) {
        const int64_t i =
            s->response.groups.of_row ? s->response.groups.members[first + k] : first + k;
        const CurvePoint point = curve_at(&smooth_of(w->estimate)->curve, newton->index[i]);
        const RowFit fit = row_fit(&newton->response, i, point.value);
        const double root = sqrt(fit.information);
        float basis[BAND];
        for (int a = 0; a < BAND; a++)
            basis[a] = (float)(root * point.basis[a]);
        residuals[k] = (float)(fit.score / root);
        scale_f32(w->jacobian + k * r, root * point.slope, s->x.z + i * rank, rank);
        if (q) scale_f32(w->jacobian + k * r + rank, root, s->linear.z + i * q, q);
        kernels()->add_rows(
            &(Rows){w->by_coefficient + point.first * w->size, BAND, w->size, w->size}, NULL, basis,
            rows + k * w->size);
    }
    multiply((Product){count, r, r, by_rows(w->jacobian, r), .packed = w->by_parameter,
                       .out = rows + w->curve_size, .out_stride = w->size, .accumulate = true},
             1);
}

static void row_influences(const Sandwich *w, int64_t first, int64_t count) {
    const double noise = sqrt(w->estimate->fit.dispersion.pearson);
    whiten_rows(w, first, count, w->influences, w->residuals);
    for (int64_t k = 0; k < count; k++) {
        float *row = w->influences + k * w->size;
        const double leverage = dot_f32(row, row, w->size);
        scale_f32(row, leverage < leverage_max ? w->residuals[k] / (1 - leverage) : noise, row,
                  w->size);
    }
}

/* Solves (I - K'K) u = K'e by conjugate gradients, for the group's rows K and residuals e. That is
 * the estimator CR3 of Bell and McCaffrey (2002). It stops at a direction that this group alone
 * decides, where e has nothing to say. */
static void group_influence(const Sandwich *w, int64_t group, float *u) {
    const Groups *groups = &w->estimate->sample.response.groups;
    const int64_t first = groups->starts[group], count = groups->starts[group + 1] - first,
                  size = w->size;
    const Rows rows = {w->rows, count, size, size};
    float *left = ZERO(w->work, size), *step = left + size, *image = step + size;
    for (int64_t k = 0; k < count; k += TILE)
        whiten_rows(w, first + k, smaller(TILE, count - k), w->rows + k * size, w->residuals + k);
    kernels()->add_rows(&rows, NULL, w->residuals, left);
    COPY(step, left, size);
    ZERO(u, size);
    const double start = dot_f32(left, left, size);
    double remaining = start;
    for (int64_t round = 0; round <= smaller(count, size) && remaining > solved_share * start;
         round++) {
        kernels()->dot_rows(&rows, NULL, step, w->residuals);
        scale_f32(w->residuals, -1, w->residuals, count);
        kernels()->add_rows(&rows, NULL, w->residuals, COPY(image, step, size));
        const double curvature = dot_f32(step, image, size), before = remaining;
        if (curvature < (1 - leverage_max) * dot_f32(step, step, size)) break;
        add_scaled_f32(u, before / curvature, step, size);
        add_scaled_f32(left, -before / curvature, image, size);
        remaining = dot_f32(left, left, size);
        mix_f32(step, 1, left, remaining / before, step, size);
    }
}

static planted_status sandwich_begin(const Estimate *e, const double *root, Sandwich *w) {
    const Response *response = &e->sample.response;
    Arena *arena = e->sample.job->scratch;
    const int64_t m = curve_size(&smooth_of(e)->curve), r = parameter_count(&e->sample),
                  size = m + r;
    int64_t largest = 0;
    for (int64_t g = 0; g < response->groups.count; g++)
        largest = larger(largest, group_size(response, g));
    float *columns = NEW(arena, float, size *size);
    TRY(job_memory(e->sample.job));
    for (int64_t i = 0; i < size * size; i++)
        columns[i] = (float)root[i % size * size + i / size];
    *w = (Sandwich){e,
                    m,
                    size,
                    columns,
                    pack_matrix(arena, by_rows(columns + m * size + m, size), r, r),
                    NEW(arena, float, TILE *r),
                    NEW(arena, float, largest *size),
                    NEW(arena, float, largest + TILE),
                    NEW(arena, float, TILE *size),
                    NEW(arena, float, 3 * size)};
    return job_memory(e->sample.job);
}

planted_status sandwich_meat(const Estimate *e, const double *root, double *meat,
                             double *effective_groups) {
    const Job *job = e->sample.job;
    const int64_t groups = group_count(&e->sample.response);
    const ArenaBlock *mark = job->scratch->newest;
    double sum = 0, squares = 0;
    Sandwich w;
    TRY(sandwich_begin(e, root, &w));
    const int64_t size = w.size;
    float *sums = NEW(job->scratch, float, size *size);
    TRY(job_memory(job));
    ZERO(meat, size * size);
    for (int64_t first = 0; first < groups; first += TILE) {
        const int64_t count = smaller(TILE, groups - first);
        if (!e->sample.response.groups.of_row) row_influences(&w, first, count);
        for (int64_t k = 0; k < count; k++) {
            const float *turn = w.influences + k * size + w.curve_size;
            if (e->sample.response.groups.of_row)
                group_influence(&w, first + k, w.influences + k * size);
            const double share = dot_f32(turn, turn, size - w.curve_size);
            sum += share;
            squares += square(share);
        }
        multiply((Product){size, size, count, transposed(w.influences, size),
                           by_rows(w.influences, size), .out = sums, .out_stride = size,
                           .accumulate = first % FLOAT_ROWS > 0, .lower = true},
                 1);
        if ((first + count) % FLOAT_ROWS > 0 && first + count < groups) continue;
        for (int64_t i = 0; i < size * size; i++)
            meat[i] += sums[i];
        TRY(job_progress(job, "standard errors", (double)first / (double)groups));
    }
    mirror_lower(meat, size);
    *effective_groups = square(sum) / squares;
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}
