#include "spike/structure/frame.h"

#include "linalg/vectors.h"
#include "random/rng.h"

/* Under a whitener with bands or factors, the precisions are mean squares of this many draws, which
 * gives their roots to 9%. Long signals get fewer. */
enum { DRAWS = 64, DRAWS_MIN = 8, DRAW_FLOATS_MAX = 1 << 22 };

/* A slope near 1 leaves Newton's system singular, and one above it has no Gaussian equivalent. */
static const float slope_max = 0.999f;

/* Conjugate gradients stop once a step lowers the squared error by less than this, in units of one
 * coefficient's noise. The steps are a budget. */
static const double negligible_gain = 0.05;
enum { STEPS_MAX = 24 };

enum { ROOTS, SOLUTION, RESIDUAL, SEARCH, IMAGE, SIGNAL, WHITE, VECTORS };

static void change_basis(const Frame *frame, CosineWay way, float *vector, float *work) {
    if (frame->cosines)
        cosine_apply(frame->cosines, way, vector, 1, work + VECTORS * frame->whitener->length);
}

int64_t frame_work_size(const Frame *frame) {
    return VECTORS * frame->whitener->length +
           (frame->cosines ? cosine_work_size(frame->cosines, 1) : 0);
}

/* For standard normal z, the mean square of a coefficient of W'z is its vector's squared norm. */
static planted_status draw_precisions(const Job *job, Frame *frame) {
    const ArenaBlock *mark = job->scratch->newest;
    const int64_t n = frame->whitener->length,
                  draws = larger(DRAWS_MIN, smaller(DRAWS, DRAW_FLOATS_MAX / n));
    float *work = NEW(job->scratch, float, frame_work_size(frame));
    TRY(job_memory(job));
    float *white = work + WHITE * n, *signal = work + SIGNAL * n;
    LaneRngs rngs = lanes_open((RngKey){job->seed, PURPOSE_POSTERIOR, 2});
    for (int64_t i = 0; i < draws; i++) {
        kernels()->draw(&rngs, DRAW_SIGN, white, n);
        whiten_transposed(frame->whitener, white, signal);
        change_basis(frame, TO_COSINES, signal, work);
        kernels()->multiply_add(frame->precisions, signal, signal, frame->precisions, n);
    }
    /* This divisor makes the inverses unbiased. */
    scale_f32(frame->precisions, 1 / (double)(draws - 2), frame->precisions, n);
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

planted_status frame_create(const Job *job, const Whitener *w, const CosinePlan *cosines,
                            Frame *frame) {
    const int64_t n = w->length;
    *frame = (Frame){w, cosines, cosines ? whitener_is_identity(w) : whitener_is_diagonal(w),
                     NEW(job->scratch, float, n), NEW(job->scratch, float, n)};
    TRY(job_memory(job));
    if (whitener_is_diagonal(w)) {
        const double mean = w->bands ? dot_f32(w->taps, w->taps, n) / (double)n : 1;
        for (int64_t j = 0; j < n; j++)
            frame->precisions[j] = (float)(cosines ? mean : square(whitener_diagonal(w, j)));
    } else {
        TRY(draw_precisions(job, frame));
    }
    for (int64_t j = 0; j < n; j++)
        frame->scales[j] = frame->precisions[j] > 0 ? 1 / sqrtf(frame->precisions[j]) : 0;
    return PLANTED_OK;
}

void frame_signal(const Frame *frame, const float *x, float *signal, float *work) {
    times_f32(signal, x, frame->scales, frame->whitener->length);
    change_basis(frame, FROM_COSINES, signal, work);
}

/* out = x + A'(f - A x), where NULL stands for a zero x or f. */
static void correct(const Frame *frame, const float *f, const float *x, float *out, float *work) {
    const int64_t n = frame->whitener->length;
    float *signal = work + SIGNAL * n, *white = work + WHITE * n;
    if (x) {
        frame_signal(frame, x, signal, work);
        whiten(frame->whitener, signal, white);
        mix_f32(white, f ? 1 : 0, f ? f : white, -1, white, n);
    } else {
        COPY(white, f, n);
    }
    whiten_transposed(frame->whitener, white, signal);
    change_basis(frame, TO_COSINES, signal, work);
    kernels()->multiply_add(out, signal, frame->scales, x, n);
}

void frame_scores(const Frame *frame, const float *f, const float *x, float *scores, float *work) {
    const int64_t n = frame->whitener->length;
    correct(frame, f, frame->orthogonal || dot_f32(x, x, n) == 0 ? NULL : x, scores, work);
}

/* With R the roots of the slopes, and E = I - A'A, the step is (shrunk - x) + R y, where
 * (I - R E R) y = R E (shrunk - x). That system is near the identity, and takes few steps. */
void frame_step(const Frame *frame, const float *shrunk, const float *slopes, float *x,
                float *work) {
    const int64_t n = frame->whitener->length;
    float *roots = work + ROOTS * n, *y = ZERO(work + SOLUTION * n, n),
          *residual = work + RESIDUAL * n, *search = work + SEARCH * n, *image = work + IMAGE * n;
    mix_f32(residual, 1, shrunk, -1, x, n);
    COPY(x, shrunk, n);
    if (frame->orthogonal) return;
    for (int64_t j = 0; j < n; j++)
        roots[j] = sqrtf(slopes[j] < slope_max ? slopes[j] : slope_max);
    correct(frame, NULL, residual, residual, work);
    times_f32(residual, residual, roots, n);
    COPY(search, residual, n);
    double size = dot_f32(residual, residual, n);
    for (int step = 0; step < STEPS_MAX && size > negligible_gain; step++) {
        times_f32(image, search, roots, n);
        correct(frame, NULL, image, image, work);
        times_f32(image, image, roots, n);
        mix_f32(image, 1, search, -1, image, n);
        const double before = size, curvature = dot_f32(search, image, n);
        if (!(curvature > 0)) break;
        add_scaled_f32(y, size / curvature, search, n);
        add_scaled_f32(residual, -size / curvature, image, n);
        size = dot_f32(residual, residual, n);
        mix_f32(search, 1, residual, size / before, search, n);
    }
    kernels()->multiply_add(x, y, roots, x, n);
}
