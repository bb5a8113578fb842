/* The methods. Each finds a unit direction in the observation's internal units. */
#ifndef PLANTED_SPIKE_SOLVERS_H
#define PLANTED_SPIKE_SOLVERS_H

#include "prior/bank.h"
#include "prior/generator.h"
#include "spike/theory.h"

/* How strongly the data favour each of the bank's first `count` signals. */
typedef struct {
    int64_t count, rank;
    const float *forms;
    int64_t strongest;
    double strength; /* about g'Mg for the strongest */
    double statistic;
} Screen;

typedef struct {
    const Job *job;
    Observation *observation;
    const planted_prior *prior;
    Bank *bank;     /* filled by `need_bank` */
    Screen *screen; /* filled by `screen_bank` */
} Problem;

typedef struct {
    const char *method;
    float *direction;
    double spike; /* the squared amplitude */

    /* The rest is zero or NULL unless the method knows it. */
    float *latent;       /* where G points along the direction, if the method stays in G's range */
    float *described;    /* the direction of the part that the prior accounts for */
    double cosine;       /* predicted, with the truth */
    float *error_shares; /* each coordinate's variance, up to a factor */
    bool is_unfounded;
} Solution;

typedef planted_status Solver(const Problem *problem, Solution *solution);

Solver solve_and_judge, solve_amp, solve_map, solve_mm, solve_lbfgs, solve_descent, solve_pca;
Solver solve_lamp, solve_power, solve_nonneg, solve_sparse, solve_mean;

planted_status report_solution(const Problem *problem, const Solution *solution);

/* Both do their work once, however often they are called. */
planted_status need_bank(const Problem *problem, int64_t wanted);
planted_status screen_bank(const Problem *problem);

planted_status screen_p_value(const Problem *problem, double *p_value);
int64_t amp_bank_size(const planted_prior *prior);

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
