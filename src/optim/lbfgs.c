#include "optim/lbfgs.h"

#include "base/numbers.h"

/* The usual memory and Armijo constant. Eight backtracks shorten a step 1,500 times; a search that
 * fails even so has met a kink. */
enum { MEMORY = 10, BACKTRACKS_MAX = 8 };
static const double sufficient_decrease = 1e-4, backtrack = 0.4;

/* The least cosine between a step and its change of gradient that counts as positive curvature.
 * It only keeps the update from dividing by zero. */
static const double curvature_cosine_min = 1e-8;

/* Where the curvature is negative, each step doubles the next, up to this many times the first. */
static const double growth_max = 16;

typedef struct {
    double *point, *gradient, *direction;
    double *steps, *changes; /* rings of the latest MEMORY steps and changes of gradient */
    double curvature[MEMORY], value, scale, length;
    int newest, remembered, evaluations, backtracks, small_gains;
    bool done;
} Search;

struct Lbfgs {
    int64_t dim;
    Search *searches;
    float *trials, *gradients;
    double *values;
};

Lbfgs *lbfgs_create(Arena *arena, int64_t dim, int64_t starts) {
    Lbfgs *solver = NEW(arena, Lbfgs, 1);
    Search *searches = NEW(arena, Search, starts);
    double *memory = NEW(arena, double, starts *dim *(3 + 2 * MEMORY));
    if (arena->exhausted) return NULL;
    *solver = (Lbfgs){dim, searches, NEW(arena, float, starts *dim), NEW(arena, float, starts *dim),
                      NEW(arena, double, starts)};
    for (int64_t i = 0; i < starts; i++, memory += dim * (3 + 2 * MEMORY))
        searches[i] = (Search){.point = memory,
                               .gradient = memory + dim,
                               .direction = memory + 2 * dim,
                               .steps = memory + 3 * dim,
                               .changes = memory + (3 + MEMORY) * dim};
    return arena->exhausted ? NULL : solver;
}

/* The two-loop recursion. The first trial is no longer than the point itself. */
static void choose_direction(Search *s, int64_t dim) {
    double alphas[MEMORY], *d = s->direction;
    for (int64_t i = 0; i < dim; i++)
        d[i] = -s->gradient[i];
    for (int age = 0; age < s->remembered; age++) {
        int64_t slot = (s->newest - age + MEMORY) % MEMORY;
        alphas[age] = dot(s->steps + slot * dim, d, dim) / s->curvature[slot];
        add_scaled(d, -alphas[age], s->changes + slot * dim, dim);
    }
    rescale(d, s->scale, dim);
    for (int age = s->remembered - 1; age >= 0; age--) {
        int64_t slot = (s->newest - age + MEMORY) % MEMORY;
        add_scaled(d, alphas[age] - dot(s->changes + slot * dim, d, dim) / s->curvature[slot],
                   s->steps + slot * dim, dim);
    }
    double point_energy = dot(s->point, s->point, dim), step_energy = dot(d, d, dim);
    s->length =
        point_energy > 0 && step_energy > point_energy ? sqrt(point_energy / step_energy) : 1;
    s->backtracks = 0;
    s->done |= !(step_energy > 0 && isfinite(step_energy));
}

/* Armijo's test alone admits steps of negative curvature, which would make the Hessian's
 * approximation indefinite. Such a step clears the memory and lengthens the next one. */
static void remember_step(Search *s, const float *gradient, int64_t dim, double first_scale) {
    int slot = (s->newest + 1) % MEMORY;
    double *step = s->steps + slot * dim, *change = s->changes + slot * dim;
    for (int64_t i = 0; i < dim; i++) {
        step[i] = s->length * s->direction[i];
        change[i] = gradient[i] - s->gradient[i];
        s->point[i] += step[i];
    }
    double curvature = dot(step, change, dim), change_energy = dot(change, change, dim);
    if (curvature > curvature_cosine_min * sqrt(dot(step, step, dim) * change_energy)) {
        s->curvature[slot] = curvature;
        s->newest = slot;
        s->remembered += s->remembered < MEMORY;
        s->scale = curvature / change_energy;
    } else {
        s->remembered = 0;
        s->scale = fmin(2 * s->scale, growth_max * first_scale);
    }
}

static void advance(Search *s, const LbfgsProblem *problem, double value, const float *gradient,
                    int64_t dim) {
    bool is_start = s->evaluations++ == 0;
    s->done = s->evaluations >= problem->evaluations;
    if (!is_start) {
        double armijo_bound = sufficient_decrease * s->length * dot(s->gradient, s->direction, dim);
        if (!(value <= s->value + armijo_bound)) {
            s->length *= backtrack;
            s->done |= ++s->backtracks == BACKTRACKS_MAX ||
                       fabs(value - s->value) < problem->tolerance * fabs(value);
            return;
        }
        remember_step(s, gradient, dim, problem->first_scale);
        s->small_gains =
            s->value - value < problem->tolerance * fabs(value) ? s->small_gains + 1 : 0;
        s->done |= s->small_gains == 2;
    }
    s->value = value;
    widen(s->gradient, gradient, dim);
    choose_direction(s, dim);
}

planted_status lbfgs_minimise(Lbfgs *solver, const LbfgsProblem *problem, float *points,
                              int64_t count, double *values) {
    const int64_t dim = solver->dim;
    Search *first = solver->searches, *end = first + count;
    for (Search *s = first; s < end; s++) {
        *s = (Search){s->point, s->gradient, s->direction,
                      s->steps, s->changes,  .scale = problem->first_scale};
        widen(s->point, points + (s - first) * dim, dim);
        ZERO(s->direction, dim);
    }
    for (;;) {
        int64_t active = 0;
        for (const Search *s = first; s < end; s++) {
            if (s->done) continue;
            float *trial = solver->trials + active++ * dim;
            for (int64_t i = 0; i < dim; i++)
                trial[i] = (float)(s->point[i] + s->length * s->direction[i]);
        }
        if (active == 0) break;
        TRY(problem->objective(problem->context, solver->trials, active, solver->values,
                               solver->gradients));
        active = 0;
        for (Search *s = first; s < end; s++) {
            if (s->done) continue;
            advance(s, problem, solver->values[active], solver->gradients + active * dim, dim);
            active++;
        }
    }
    for (int64_t i = 0; i < count; i++) {
        narrow(points + i * dim, first[i].point, dim);
        values[i] = first[i].value;
    }
    return PLANTED_OK;
}
