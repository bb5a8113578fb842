#include "linalg/vectors.h"
#include "random/rng.h"
#include "regression/search/starts.h"

/* Budgets: the directions of one round, which fill whole vectors; the steps that each takes; and
 * the highest Hermite degree. The coefficients of cos(w t) peak near degree w^2. */
enum { DIRECTIONS = 32, ASCENT_STEPS = 25, DEGREE = 7 };

/* The index is clipped here, which touches 1.2% of Gaussian rows. Further out the polynomials are
 * so large that a few rows would decide their coefficients. */
static const float index_limit = 2.5f;

/* The step along the unit gradient falls evenly, from about 31 degrees to about 7. */
static const double first_step = 0.6, step_decrease = 0.5;

/* The orthonormal Hermite polynomials obey h_k = rise_k t h_(k-1) - fall_k h_(k-2). */
typedef struct {
    float rise[DEGREE + 1], fall[DEGREE + 1], root[DEGREE + 1];
    float coefficients[DEGREE + 1][DIRECTIONS]; /* the sum of y h_k(t), along each direction */
} Hermite;

static void hermite_begin(Hermite *h) {
    for (int k = 1; k <= DEGREE; k++) {
        h->root[k] = sqrtf((float)k);
        h->rise[k] = 1 / h->root[k];
        h->fall[k] = sqrtf((float)(k - 1)) / h->root[k];
    }
}

static void find_coefficients(Hermite *h, const float *index, const float *y, int64_t rows) {
    ZERO(h->coefficients, DEGREE + 1);
    for (int64_t i = 0; i < rows; i++)
        for (int m = 0; m < DIRECTIONS; m++) {
            float t = index[i * DIRECTIONS + m], before = 0, value = y[i];
            t = t > index_limit ? index_limit : t < -index_limit ? -index_limit : t;
#pragma GCC unroll 8
            for (int k = 1; k <= DEGREE; k++) {
                float next = h->rise[k] * t * value - h->fall[k] * before;
                before = value;
                h->coefficients[k][m] += value = next;
            }
        }
}

/* Replaces each row's index t by the derivative in t of half the sum of the squared coefficients,
 * using h_k' = sqrt(k) h_(k-1).
 */
static void differentiate(const Hermite *h, float *restrict index, const float *y, int64_t rows) {
    for (int64_t i = 0; i < rows; i++)
        for (int m = 0; m < DIRECTIONS; m++) {
            float t = index[i * DIRECTIONS + m], before = 0,
                  value = fabsf(t) < index_limit ? y[i] : 0, slope = 0;
#pragma GCC unroll 8
            for (int k = 1; k <= DEGREE; k++) {
                float next = h->rise[k] * t * value - h->fall[k] * before;
                slope += h->root[k] * h->coefficients[k][m] * value;
                before = value;
                value = next;
            }
            index[i * DIRECTIONS + m] = slope;
        }
}

static void step_on_sphere(float *directions, float *gradients, int64_t rank, double length) {
    for (int m = 0; m < DIRECTIONS; m++) {
        float *direction = directions + m * rank, *gradient = gradients + m * rank;
        add_scaled_f32(gradient, -dot_f32(gradient, direction, rank), direction, rank);
        normalise_f32(gradient, rank);
        add_scaled_f32(direction, length, gradient, rank);
    }
}

static void keep_best(const Hermite *h, const float *directions, int64_t rank, double *starts) {
    double explained[DIRECTIONS] = {0};
    for (int k = 1; k <= DEGREE; k++)
        for (int m = 0; m < DIRECTIONS; m++)
            explained[m] += square(h->coefficients[k][m]);
    for (int i = 0; i < RANDOM_STARTS; i++) {
        const int64_t best = largest_at(explained, DIRECTIONS);
        widen(starts + i * rank, directions + best * rank, rank);
        explained[best] = -1;
    }
}

planted_status random_starts(const Sample *s, int round, double *starts) {
    Arena *arena = s->job->scratch;
    const ArenaBlock *mark = arena->newest;
    const int64_t n = s->response.rows, r = s->x.rank;
    float *directions = NEW(arena, float, DIRECTIONS *r),
          *gradients = NEW(arena, float, DIRECTIONS *r), *index = NEW(arena, float, n *DIRECTIONS),
          *y = NEW(arena, float, n);
    TRY(job_memory(s->job));
    const double mean = mean_of(s->response.y, n);
    for (int64_t i = 0; i < n; i++)
        y[i] = (float)(s->response.y[i] - mean);
    normalise_f32(y, n);
    Hermite h;
    hermite_begin(&h);
    draw_normals((RngKey){s->job->seed, PURPOSE_START, (uint64_t)round}, directions,
                 DIRECTIONS * r);
    for (int step = 0;; step++) {
        for (int m = 0; m < DIRECTIONS; m++)
            normalise_f32(directions + m * r, r);
        multiply((Product){n, DIRECTIONS, r, by_rows(s->x.z, r), transposed(directions, r),
                           .out = index, .out_stride = DIRECTIONS},
                 1);
        find_coefficients(&h, index, y, n);
        if (step == ASCENT_STEPS) break;
        differentiate(&h, index, y, n);
        multiply((Product){DIRECTIONS, r, n, transposed(index, DIRECTIONS), by_rows(s->x.z, r),
                           .out = gradients, .out_stride = r},
                 1);
        step_on_sphere(directions, gradients, r, first_step - step_decrease * step / ASCENT_STEPS);
    }
    keep_best(&h, directions, r, starts);
    arena_rewind(arena, mark);
    return PLANTED_OK;
}
