#include "linalg/vectors.h"
#include "random/rng.h"
#include "regression/search/starts.h"

/* Budgets: the directions of one round, and the steps that each takes. */
enum { DIRECTIONS = HERMITE_WAYS, ASCENT_STEPS = 25 };

/* The step along the unit gradient falls evenly, from about 31 degrees to about 7. */
static const double first_step = 0.6, step_decrease = 0.5;

static void step_on_sphere(float *directions, float *gradients, int64_t rank, double length) {
    for (int m = 0; m < DIRECTIONS; m++) {
        float *direction = directions + m * rank, *gradient = gradients + m * rank;
        add_scaled_f32(gradient, -dot_f32(gradient, direction, rank), direction, rank);
        normalise_f32(gradient, rank);
        add_scaled_f32(direction, length, gradient, rank);
    }
}

static void keep_best(const float *energies, const float *directions, int64_t rank,
                      double *starts) {
    double explained[DIRECTIONS];
    widen(explained, energies, DIRECTIONS);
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
    float energies[DIRECTIONS];
    draw_normals((RngKey){s->job->seed, PURPOSE_START, (uint64_t)round}, directions,
                 DIRECTIONS * r);
    for (int step = 0;; step++) {
        for (int m = 0; m < DIRECTIONS; m++)
            normalise_f32(directions + m * r, r);
        multiply((Product){n, DIRECTIONS, r, by_rows(s->x.z, r), transposed(directions, r),
                           .out = index, .out_stride = DIRECTIONS},
                 1);
        kernels()->hermite_energy(index, y, n, energies);
        if (step == ASCENT_STEPS) break;
        multiply((Product){DIRECTIONS, r, n, transposed(index, DIRECTIONS), by_rows(s->x.z, r),
                           .out = gradients, .out_stride = r},
                 1);
        step_on_sphere(directions, gradients, r, first_step - step_decrease * step / ASCENT_STEPS);
    }
    keep_best(energies, directions, r, starts);
    arena_rewind(arena, mark);
    return PLANTED_OK;
}
