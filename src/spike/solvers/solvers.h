/* The methods. Each finds a unit direction in the observation's internal units. */
#ifndef PLANTED_SPIKE_SOLVERS_SOLVERS_H
#define PLANTED_SPIKE_SOLVERS_SOLVERS_H

#include "prior/denoiser.h"
#include "prior/generator.h"
#include "spike/detection/probes.h"
#include "spike/observation.h"

/* How strongly the data favour each of the bank's first signals. */
typedef struct {
    Probes probes;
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

/* What a method knows of the signal, on a scale of its own. */
typedef struct {
    float *observed; /* the signal plus white noise, or NULL */
    double noise_variance;
    double energy,
        remainder; /* expected: of all of it, and of the part outside the prior's range */
    float *draws;  /* of the part inside; only for a whitener that is not diagonal */
    int64_t draw_count;
} WhitenedPosterior;

/* The signal in the user's coordinates. The mean and the variances share a scale of their own. */
typedef struct {
    double *mean, *variances;
    bool has_error; /* otherwise the variances give only each coordinate's share */
    double energy;  /* the squared amplitude, in multiples of the observation's unit */
} Estimate;

typedef struct {
    const char *method;
    float *direction;
    double spike; /* the squared amplitude */

    /* The rest is zero or NULL unless the method knows it. */
    float *latent;       /* where G points along the direction, if the method stays in G's range */
    float *described;    /* the direction of the part that the prior accounts for */
    double cosine;       /* predicted, with the truth */
    float *error_shares; /* each coordinate's variance, up to a factor */
    WhitenedPosterior posterior;
    bool knows_holes; /* it took no stand-in for an observed cell */
    bool is_unfounded;

    Estimate estimate; /* filled by `restore`, unless the method works in the user's coordinates */
} Solution;

typedef planted_status Solver(const Problem *problem, Solution *solution);

Solver solve_and_judge, solve_amp, solve_map, solve_mm, solve_lbfgs, solve_descent, solve_pca;
Solver solve_lamp, solve_power, solve_nonneg, solve_sparse, solve_mean;

planted_status estimate_create(const Job *job, int64_t length, Estimate *estimate);
planted_status restore(const Problem *problem, Solution *solution);
planted_status report_solution(const Problem *problem, Solution *solution);

/* Both do their work once, however often they are called. */
planted_status need_bank(const Problem *problem, int64_t wanted);
planted_status screen_bank(const Problem *problem);

planted_status screen_p_value(const Problem *problem, double *p_value);
/* Whether a prior that accounts for this share of a whitened signal's energy does not describe it.
 */
bool is_unlike_prior(const Bank *bank, double share);

typedef struct {
    const Problem *problem;
    Solution *solution;
    int64_t rounds_left, averaged,
        drawn; /* the last rounds are averaged, and the very last drawn from */
    Denoiser denoiser;
    Posterior latest; /* its mean has unit norm, and had `size` */
    double size;
    Rng rng;
} PosteriorAverage;

int64_t posterior_bank_size(const planted_prior *prior);
planted_status posterior_begin(const Problem *problem, int64_t rounds, Solution *solution,
                               PosteriorAverage *average);
planted_status posterior_step(PosteriorAverage *average, const float *f, double noise_variance);
void posterior_finish(const PosteriorAverage *average);

/* Message passing from a direction and a squared amplitude, for white noise with holes. */
planted_status pass_messages_around_holes(const Problem *problem, const float *start, double spike,
                                          int64_t rounds, Solution *solution);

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
