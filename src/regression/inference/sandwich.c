#include "regression/inference/sandwich.h"

#include "linalg/vectors.h"

enum { TILE = SANDWICH_TILE };

/* A row with a leverage near 1 has a residual near 0, which says nothing of its noise. Above this
 * leverage, the likelihood's own variance stands in. */
static const double leverage_max = 0.98;

/* Conjugate gradients stop at this share of the first squared residual, which is float32's limit.
 */
static const double solved_share = 1e-12;

/* One thread's workspace. */
typedef struct {
    const Influences *fit;
    int64_t size;
    int thread;
    float *rows, *residuals; /* of a group */
    float *work;
    double *shares; /* every group's part in the variance of the parameters beyond the curve */
} Sandwich;

/* For up to a tile of rows: those from `first` on, in the order of the groups. */
static void whiten_rows(const Sandwich *w, int64_t first, int64_t count, float *rows,
                        float *residuals) {
    const Groups *groups = &w->fit->response->groups;
    int64_t listed[TILE];
    for (int64_t k = 0; k < count; k++)
        listed[k] = groups->of_row ? groups->members[first + k] : first + k;
    w->fit->whiten(w->fit->context, w->thread, &(Subset){.listed = listed, .count = count}, rows,
                   residuals);
}

static void row_influences(const Sandwich *w, int64_t first, int64_t count, float *influences) {
    whiten_rows(w, first, count, influences, w->residuals);
    for (int64_t k = 0; k < count; k++) {
        float *row = influences + k * w->size;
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

static const float *load_influences(void *workspaces, Stripe tile, float *influences) {
    const Sandwich *w = (const Sandwich *)workspaces + tile.thread;
    const bool has_groups = w->fit->response->groups.of_row;
    if (!has_groups) row_influences(w, tile.first, tile.count, influences);
    for (int64_t k = 0; k < tile.count; k++) {
        const float *turn = influences + k * w->size + w->fit->curve_size;
        if (has_groups) group_influence(w, tile.first + k, influences + k * w->size);
        w->shares[tile.first + k] = dot_f32(turn, turn, w->size - w->fit->curve_size);
    }
    return influences;
}

planted_status sandwich_meat(const Influences *fit, double *meat, double *effective_groups) {
    const Job *job = fit->stripes.job;
    const Response *response = fit->response;
    const int64_t groups = group_count(response), size = fit->size;
    const ArenaBlock *mark = job->scratch->newest;
    int64_t largest = 0;
    for (int64_t g = 0; g < response->groups.count; g++)
        largest = larger(largest, group_size(response, g));
    double *shares = NEW(job->scratch, double, groups), sum = 0, squares = 0;
    Sandwich *workspaces = NEW(job->scratch, Sandwich, fit->stripes.threads);
    for (int t = 0; workspaces && t < fit->stripes.threads; t++)
        workspaces[t] = (Sandwich){fit,
                                   size,
                                   t,
                                   NEW(job->scratch, float, largest *size),
                                   NEW(job->scratch, float, largest + TILE),
                                   NEW(job->scratch, float, 3 * size),
                                   shares};
    TRY(job_memory(job));
    TRY(gram_sum(&(Gram){fit->stripes, size, TILE, load_influences, workspaces}, "standard errors",
                 meat));
    for (int64_t g = 0; g < groups; g++) {
        sum += shares[g];
        squares += square(shares[g]);
    }
    *effective_groups = square(sum) / squares;
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}
