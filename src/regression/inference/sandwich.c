#include "regression/inference/sandwich.h"

#include "linalg/vectors.h"

enum { TILE = SANDWICH_TILE, FLOAT_ROWS = 1024 /* summed in float32 */ };

/* A row with a leverage near 1 has a residual near 0, which says nothing of its noise. Above this
 * leverage, the likelihood's own variance stands in. */
static const double leverage_max = 0.98;

/* Conjugate gradients stop at this share of the first squared residual, which is float32's limit.
 */
static const double solved_share = 1e-12;

typedef struct {
    const Influences *fit;
    int64_t size;
    float *rows, *residuals; /* of a group */
    float *influences, *work;
} Sandwich;

/* For up to a tile of rows: those from `first` on, in the order of the groups. */
static void whiten_rows(const Sandwich *w, int64_t first, int64_t count, float *rows,
                        float *residuals) {
    const Groups *groups = &w->fit->response->groups;
    int64_t listed[TILE];
    for (int64_t k = 0; k < count; k++)
        listed[k] = groups->of_row ? groups->members[first + k] : first + k;
    w->fit->whiten(w->fit->context, &(Subset){.listed = listed, .count = count}, rows, residuals);
}

static void row_influences(const Sandwich *w, int64_t first, int64_t count) {
    whiten_rows(w, first, count, w->influences, w->residuals);
    for (int64_t k = 0; k < count; k++) {
        float *row = w->influences + k * w->size;
        const double leverage = dot_f32(row, row, w->size);
        scale_f32(row, leverage < leverage_max ? w->residuals[k] / (1 - leverage) : w->fit->noise,
                  row, w->size);
    }
}

/* Solves (I - K'K) u = K'e by conjugate gradients, for the group's rows K and residuals e. That is
 * the estimator CR3 of Bell and McCaffrey (2002). It stops at a direction that this group alone
 * decides, where e has nothing to say. */
static void group_influence(const Sandwich *w, int64_t group, float *u) {
    const Groups *groups = &w->fit->response->groups;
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

planted_status sandwich_meat(const Influences *fit, double *meat, double *effective_groups) {
    const Job *job = fit->job;
    const Response *response = fit->response;
    const int64_t groups = group_count(response), size = fit->size;
    const ArenaBlock *mark = job->scratch->newest;
    double sum = 0, squares = 0;
    int64_t largest = 0;
    for (int64_t g = 0; g < response->groups.count; g++)
        largest = larger(largest, group_size(response, g));
    const Sandwich w = {fit,
                        size,
                        NEW(job->scratch, float, largest *size),
                        NEW(job->scratch, float, largest + TILE),
                        NEW(job->scratch, float, TILE *size),
                        NEW(job->scratch, float, 3 * size)};
    float *sums = NEW(job->scratch, float, size *size);
    TRY(job_memory(job));
    ZERO(meat, size * size);
    for (int64_t first = 0; first < groups; first += TILE) {
        const int64_t count = smaller(TILE, groups - first);
        if (!response->groups.of_row) row_influences(&w, first, count);
        for (int64_t k = 0; k < count; k++) {
            const float *turn = w.influences + k * size + fit->curve_size;
            if (response->groups.of_row) group_influence(&w, first + k, w.influences + k * size);
            const double share = dot_f32(turn, turn, size - fit->curve_size);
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
