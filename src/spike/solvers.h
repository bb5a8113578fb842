/* The methods. Each finds a unit direction in the observation's internal units. */
#ifndef PLANTED_SPIKE_SOLVERS_H
#define PLANTED_SPIKE_SOLVERS_H

#include "prior/generator.h"
#include "spike/theory.h"

typedef struct {
    const Job *job;
    Observation *observation;
    const planted_prior *prior;
} Problem;

typedef struct {
    float *direction;
    double spike;  /* the squared amplitude */
    float *latent; /* where G points along the direction, if the method stays in G's range */
    int64_t generator_passes;
} Solution;

typedef planted_status (*Solver)(const Problem *problem, Solution *solution);

planted_status solve_pca(const Problem *problem, Solution *solution);
planted_status solve_descent(const Problem *problem, Solution *solution);
planted_status solve_lbfgs(const Problem *problem, Solution *solution);
planted_status solve_mm(const Problem *problem, Solution *solution);
planted_status solve_map(const Problem *problem, Solution *solution);

/* A search over the latents from opposite pairs of starts, as the methods on a generator share it.
 */
typedef struct {
    const Problem *problem;
    Generator *generator;
    int64_t starts, dim, length;
    float *points, *gradients; /* starts x dim */
    float *outputs, *images;   /* starts x length: G(x) and M G(x) */
    double *values;
} LatentSearch;

/* Draws standard normal starts x, -x, ..., and leaves G at them in `outputs`. */
planted_status search_begin(const Problem *problem, int64_t starts, LatentSearch *search);

/* Fills the direction and the latent from the start with the lowest value. */
planted_status search_finish(LatentSearch *search, Solution *solution);

/* u'Mu for the solution's direction becomes its spike, with the noise settled. */
planted_status measure_spike(const Problem *problem, Solution *solution);

#endif
