#include "linalg/vectors.h"
#include "random/rng.h"
#include "regression/search/starts.h"

enum { SWARM = 32, CLIMBS = 25, DEGREE = 7 };

/* Beyond this the polynomials would let a few rows decide. */
static const float reach = 2.5f;

typedef struct {
    float rise[DEGREE + 1], fall[DEGREE + 1], root[DEGREE + 1];
    float coefficients[DEGREE + 1][SWARM]; /* the mean of y h_k(t), for each member */
} Hermite;

static void measure(Hermite *h, const float *index, const float *y, int64_t rows) {
    ZERO(h->coefficients, DEGREE + 1);
    for (int64_t i = 0; i < rows; i++)
        for (int m = 0; m < SWARM; m++) {
            float t = index[i * SWARM + m], before = 0, value = y[i];
            t = t > reach ? reach : t < -reach ? -reach : t;
#pragma GCC unroll 8
            for (int k = 1; k <= DEGREE; k++) {
                float next = h->rise[k] * t * value - h->fall[k] * before;
                before = value;
                h->coefficients[k][m] += value = next;
            }
        }
}

/* Replaces each index by the derivative in it of the summed squares, using h_k' = sqrt(k) h_(k-1).
 */
static void differentiate(const Hermite *h, float *restrict index, const float *y, int64_t rows) {
    for (int64_t i = 0; i < rows; i++)
        for (int m = 0; m < SWARM; m++) {
            float t = index[i * SWARM + m], before = 0, value = fabsf(t) < reach ? y[i] : 0,
                  slope = 0;
#pragma GCC unroll 8
            for (int k = 1; k <= DEGREE; k++) {
                float next = h->rise[k] * t * value - h->fall[k] * before;
                slope += h->root[k] * h->coefficients[k][m] * value;
                before = value;
                value = next;
            }
            index[i * SWARM + m] = slope;
        }
}

planted_status random_starts(const Sample *s, int round, double *starts) {
    Arena *arena = s->job->scratch;
    const ArenaBlock *mark = arena->newest;
    const int64_t n = s->response.rows, r = s->rank;
    float *members = NEW(arena, float, SWARM *r), *gradients = NEW(arena, float, SWARM *r),
          *index = NEW(arena, float, n *SWARM), *y = NEW(arena, float, n);
    TRY(job_memory(s->job));
    const double mean = mean_of(s->response.y, n);
    for (int64_t i = 0; i < n; i++)
        y[i] = (float)(s->response.y[i] - mean);
    normalise_f32(y, n);
    Hermite h;
    for (int k = 1; k <= DEGREE; k++) {
        h.root[k] = sqrtf((float)k);
        h.rise[k] = 1 / h.root[k];
        h.fall[k] = sqrtf((float)(k - 1)) / h.root[k];
    }
    draw_normals((RngKey){s->job->seed, PURPOSE_START, (uint64_t)round}, members, SWARM * r);
    for (int climb = 0;; climb++) {
        for (int m = 0; m < SWARM; m++)
            normalise_f32(members + m * r, r);
        multiply((Product){n, SWARM, r, by_rows(s->z, r), transposed(members, r), .out = index,
                           .out_stride = SWARM},
                 1);
        measure(&h, index, y, n);
        if (climb == CLIMBS) break;
        differentiate(&h, index, y, n);
        multiply((Product){SWARM, r, n, transposed(index, SWARM), by_rows(s->z, r),
                           .out = gradients, .out_stride = r},
                 1);
        for (float *member = members, *gradient = gradients; member < members + SWARM * r;
             member += r, gradient += r) {
            add_scaled_f32(gradient, -dot_f32(gradient, member, r), member, r);
            normalise_f32(gradient, r);
            add_scaled_f32(member, 0.6 - 0.5 * climb / CLIMBS, gradient, r);
        }
    }
    double heights[SWARM] = {0};
    for (int i = 0; i < DEGREE * SWARM; i++)
        heights[i % SWARM] += square(h.coefficients[1 + i / SWARM][i % SWARM]);
    for (int i = 0; i < RANDOM_STARTS; i++) {
        int64_t best = largest_at(heights, SWARM);
        widen(starts + i * r, members + best * r, r);
        heights[best] = -1;
    }
    arena_rewind(arena, mark);
    return PLANTED_OK;
}
