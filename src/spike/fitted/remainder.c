#include "spike/fitted/remainder.h"

#include "base/numbers.h"
#include "linalg/vectors.h"

/* No scale's likelihood falls further below the best, so that a mixture's is never zero. */
static const double log_likelihood_min = -60;

double remainder_scale(int scale) {
    static const double scales[SCALES] = {1.0 / 9, 1.0 / 3, 1, 3, 9};
    return scales[scale];
}

planted_status filter_create(Arena *arena, const Shape *shape, const float *active,
                             const Remainder *remainder, RemainderFilter *f, planted_error *error) {
    TRY(patches_create(arena, shape, active, &f->patches, error));
    const int64_t total = f->patches.total;
    f->remainder = remainder;
    f->precisions = NEW(arena, float, total);
    f->scaled_gains = NEW(arena, float, SCALES *total);
    f->log_norms = NEW(arena, double, SCALES * f->patches.layout.count);
    TRY(arena_check(arena, error));
    patches_variances(&f->patches, NULL, f->precisions);
    /* A wave's zero is a cosine's rounding error, whose square is far below any true variance. */
    for (int64_t c = 0; c < total; c++)
        f->precisions[c] = f->precisions[c] > 1e-20 ? 1 / f->precisions[c] : 0;
    if (remainder->gains) filter_refresh(f);
    return PLANTED_OK;
}

void filter_refresh(RemainderFilter *f) {
    const int64_t size = f->patches.layout.size;
    for (int64_t row = 0; row < SCALES * f->patches.layout.count; row++) {
        const float *gains = f->remainder->gains + row / SCALES * size;
        const double scale = remainder_scale((int)(row % SCALES));
        f->log_norms[row] = 0;
        for (int64_t c = 0; c < size; c++) {
            const double variance = scale * gains[c] / (1 - gains[c]);
            f->scaled_gains[row * size + c] = (float)(variance / (1 + variance));
            f->log_norms[row] -= log1p(variance) / 2;
        }
    }
}

void filter_leave_noise(const RemainderFilter *f, float *row, float *work) {
    float *coefficients = work + f->patches.total;
    patches_analyse(&f->patches, row, coefficients, work);
    times_f32(coefficients, coefficients, f->remainder->gains, f->patches.total);
    patches_add(&f->patches, coefficients, -1, row, work);
}

static Rows gains_by_scale(const RemainderFilter *f, int64_t patch) {
    const int64_t size = f->patches.layout.size;
    return (Rows){f->scaled_gains + patch * SCALES * size, SCALES, size, size};
}

void scale_likelihoods(const RemainderFilter *f, int64_t patch, const float *coefficients,
                       double level, float *likelihoods) {
    const Rows gains = gains_by_scale(f, patch);
    const int64_t first = patch * gains.width;
    float squares[PATCH_SIZE_MAX], explained[SCALES];
    double logs[SCALES];
    times_f32(squares, coefficients + first, f->precisions + first, gains.width);
    times_f32(squares, squares, coefficients + first, gains.width);
    kernels()->dot_rows(&gains, NULL, squares, explained);
    for (int s = 0; s < SCALES; s++)
        logs[s] = explained[s] / (2 * level) + f->log_norms[patch * SCALES + s];
    const double best = logs[largest_at(logs, SCALES)];
    for (int s = 0; s < SCALES; s++)
        likelihoods[s] = expf((float)clamp(logs[s] - best, log_likelihood_min, 0));
}

static void shrink_patch(const RemainderFilter *f, int64_t patch, double level,
                         float *coefficients) {
    const Rows gains = gains_by_scale(f, patch);
    float weights[SCALES], mean_gains[PATCH_SIZE_MAX] = {0}, total = 0;
    scale_likelihoods(f, patch, coefficients, level, weights);
    for (int s = 0; s < SCALES; s++)
        total += weights[s] *= f->remainder->shares[s];
    for (int s = 0; s < SCALES; s++)
        weights[s] /= total;
    kernels()->add_rows(&gains, NULL, weights, mean_gains);
    coefficients += patch * gains.width;
    times_f32(coefficients, coefficients, mean_gains, gains.width);
}

void filter_keep_remainder(const RemainderFilter *f, double level, float *row, float *work) {
    float *coefficients = work + f->patches.total;
    patches_analyse(&f->patches, row, coefficients, work);
    for (int64_t patch = 0; patch < f->patches.layout.count; patch++)
        shrink_patch(f, patch, level, coefficients);
    patches_add(&f->patches, coefficients, 1, ZERO(row, f->patches.length), work);
}
