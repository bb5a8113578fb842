/* Power iteration with a projection after each step: three estimators from the literature. */
#include "linalg/vectors.h"
#include "optim/lbfgs.h"
#include "spike/solvers/methods.h"
#include "spike/solvers/search.h"

#include <stdlib.h>

/* Budgets for the rounds, which bench/spike_constants.py varies. A projection on a generator's
 * range is itself a search, so that method gets few. */
enum { ENTRYWISE_ROUNDS = 100, RANGE_ROUNDS = 15 };

/* The iterate has converged once its cosine with the last is this close to 1: five steps of
 * float32. */
static const double cosine_tolerance = 3e-7;

/* Without a sparsity, one entry in this many is kept. It is only a convention. */
enum { ENTRIES_PER_KEPT = 4 };

/* Budgets for one projection. It need not be exact, because the next round carries on from it. */
enum { PROJECTION_STARTS = 4, PROJECTION_EVALUATIONS = 60 };
static const double projection_tolerance = 1e-5;

/* A ridge keeps a trained decoder's latents near those that it was trained on. At |x|^2 = 20 it
 * costs as much as 0.01 of the cosine. */
static const double latent_ridge = 1e-3;

typedef struct Power Power;
struct Power {
    const Problem *problem;
    planted_status (*project)(Power *power, float *v);
    float *scratch;
    int64_t sparsity;
    bool on_entries; /* the projection is meant for the user's coordinates */
    LatentSearch search;
    Lbfgs *solver;
};

/* v <- project(M v + shift v), with a shift that keeps negative eigenvalues from winning. */
static planted_status iterate(Power *power, int64_t default_rounds, Solution *solution) {
    const Job *job = power->problem->job;
    Observation *o = power->problem->observation;
    const int64_t n = o->length,
                  rounds = GIVEN_OR(power->problem->options, iterations, default_rounds);
    float *v = solution->direction, *next = NEW(job->scratch, float, n);
    const Whitener *whitener = &o->noise_model.signal;
    const bool unwhitens = power->on_entries && !whitener_is_diagonal(whitener);
    power->scratch = NEW(job->scratch, float, n);
    TRY(job_memory(job));
    TRY(observation_expect(o, rounds));
    for (int64_t round = 0; round < rounds; round++) {
        TRY(observation_apply(o, v, 1, next));
        add_scaled_f32(next, o->model == MODEL_WISHART ? square(o->noise) : o->noise, v, n);
        normalise_f32(next, n);
        if (unwhitens) unwhiten(whitener, next);
        TRY(power->project(power, next));
        if (unwhitens) whiten(whitener, COPY(power->scratch, next, n), next);
        if (normalise_f32(next, n) == 0) break;
        bool converged = dot_f32(next, v, n) > 1 - cosine_tolerance;
        COPY(v, next, n);
        if (converged) break;
    }
    return measure_spike(power->problem, solution);
}

static planted_status keep_positive(Power *power, float *v) {
    kernels()->activate((Function){.kind = FUNCTION_RELU}, v, v,
                        power->problem->observation->length);
    return PLANTED_OK;
}

/* Montanari and Richard (2016). */
planted_status solve_nonneg(const Problem *problem, Solution *solution) {
    const Observation *o = problem->observation;
    for (int64_t i = 0; i < o->length; i++)
        solution->direction[i] = column_is_active(o, i);
    normalise_f32(solution->direction, o->length);
    return iterate(&(Power){.problem = problem, .project = keep_positive, .on_entries = true},
                   ENTRYWISE_ROUNDS, solution);
}

static int descending(const void *a, const void *b) {
    return (*(const float *)a < *(const float *)b) - (*(const float *)a > *(const float *)b);
}

static planted_status keep_largest(Power *power, float *v) {
    const int64_t n = power->problem->observation->length;
    kernels()->activate((Function){.kind = FUNCTION_ABS}, v, power->scratch, n);
    qsort(power->scratch, (size_t)n, sizeof *v, descending);
    for (int64_t i = 0; i < n; i++)
        if (fabsf(v[i]) < power->scratch[power->sparsity - 1]) v[i] = 0;
    return PLANTED_OK;
}

/* The truncated power method of Yuan and Zhang (2013), from PCA's vector. */
planted_status solve_sparse(const Problem *problem, Solution *solution) {
    const int64_t n = problem->observation->length;
    const int64_t sparsity = GIVEN_OR(problem->options, sparsity, divide_up(n, ENTRIES_PER_KEPT));

    TRY(solve_pca(problem, solution));
    solution->cosine = 0;
    solution->is_unfounded = false;
    return iterate(
        &(Power){
            .problem = problem, .project = keep_largest, .sparsity = sparsity, .on_entries = true},
        ENTRYWISE_ROUNDS, solution);
}

/* Minus the cosine with the vector to be projected, plus the ridge. */
static planted_status misalignment(void *context, const float *points, int64_t count,
                                   double *values, float *gradients) {
    const Power *power = context;
    const LatentSearch *s = &power->search;
    const double ridge = s->problem->prior->homogeneous ? 0 : latent_ridge;
    TRY(generator_unit_forward(s->generator, points, count, s->outputs));
    for (int64_t i = 0; i < count; i++) {
        values[i] = ridge * dot_f32(points + i * s->dim, points + i * s->dim, s->dim) / 2 -
                    dot_f32(s->outputs + i * s->length, power->scratch, s->length);
        scale_f32(s->images + i * s->length, -1, power->scratch, s->length);
    }
    TRY(generator_unit_backward(s->generator, s->outputs, s->images, gradients));
    add_scaled_f32(gradients, ridge, points, count * s->dim);
    return PLANTED_OK;
}

static planted_status project_on_range(Power *power, float *v) {
    LatentSearch *s = &power->search;
    COPY(power->scratch, v, s->length);
    /* The best start so far carries on, and the others begin again from the bank's best matches. */
    const Bank *bank = s->problem->bank;
    double best[PROJECTION_STARTS] = {0};
    for (int64_t j = 0; j < bank->count; j++) {
        int64_t start = 1 + j % (PROJECTION_STARTS - 1);
        double match = dot_f32(bank->units + j * s->length, v, s->length);
        if (match > best[start])
            COPY(s->points + start * s->dim, bank->latents + j * s->dim, s->dim);
        best[start] = fmax(best[start], match);
    }
    TRY(lbfgs_minimise(power->solver,
                       &(LbfgsProblem){misalignment, power, PROJECTION_EVALUATIONS,
                                       projection_tolerance, (double)s->dim},
                       s->points, s->starts, s->values));
    Solution projection = {.direction = v};
    TRY(search_finish(s, &projection));
    memmove(s->points, projection.latent, (size_t)s->dim * sizeof(float));
    return PLANTED_OK;
}

/* The projected power method of Liu, Liu, Ghosh, Han and Scarlett (2022), from the prior's mean. */
planted_status solve_power(const Problem *problem, Solution *solution) {
    Power power = {.problem = problem, .project = project_on_range};
    TRY(need_bank(problem, BASELINE_BANK_SIZE));
    TRY(search_begin(problem, PROJECTION_STARTS, &power.search));
    power.solver = lbfgs_create(problem->job->scratch, power.search.dim, power.search.starts);
    COPY(solution->direction, problem->bank->mean, power.search.length);
    return iterate(&power, RANGE_ROUNDS, solution);
}
