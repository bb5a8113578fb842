/* What a solver gives back: a unit direction in the observation's internal units, and whatever it
 * knows of that direction's error. */
#ifndef PLANTED_SPIKE_SOLVERS_SOLUTION_H
#define PLANTED_SPIKE_SOLVERS_SOLUTION_H

#include "spike/solvers/problem.h"

/* The posterior of the whitened signal, up to a common scale. The signal is a part that the prior
 * describes, plus a remainder outside the prior's range. */
typedef struct {
    float *observed; /* the signal plus white noise, or NULL */
    double noise_variance;
    double energy;    /* the signal's expected squared norm */
    double remainder; /* the same for the remainder */
    float *draws;     /* of the described part; only for a whitener that is not diagonal */
    int64_t draw_count;
} WhitenedPosterior;

/* The signal in the user's coordinates. The mean and the variances share a scale of their own. */
typedef struct {
    double *mean, *variances;
    bool has_error; /* otherwise the variances give only each coordinate's share */
    double energy;  /* the squared amplitude, in multiples of the observation's unit */
} Estimate;

planted_status estimate_create(const Job *job, int64_t length, Estimate *estimate);

typedef struct {
    SpikeMethod method;         /* the one that gave the direction */
    SteadyMethod steady_method; /* takes its place for a steady signal */
    float *direction;
    double spike; /* the squared amplitude */

    /* The rest is zero or NULL unless the method knows it. */
    float *latent;       /* x with G(x) along the direction, if the method stays in G's range */
    float *described;    /* the direction of the part that the prior accounts for */
    double cosine;       /* predicted, with the truth */
    float *error_shares; /* each coordinate's variance, up to a factor */
    WhitenedPosterior posterior;
    double mixing_loss;   /* the share of that cosine which is lost to doubt about their rotation */
    Structure structure;  /* of a learned prior */
    Basis basis;          /* the same in all the solutions */
    bool allows_for_miss; /* its cosine counts the chance that the spike does not show at all */
    bool used_mask;       /* it used the observed cells alone, and no imputed ones */
    bool is_unfounded;    /* the tests found no signal, or none of them was valid */

    Estimate
        estimate; /* from `restore_solution`, unless the method works in the user's coordinates */
} Solution;

/* It fills the problem's count of solutions, from the strongest on. Only JOINT_METHODS get more
 * than one. */
typedef planted_status Solver(const Problem *problem, Solution *solutions);

planted_status solutions_create(const Problem *problem, Solution **solutions);

/* Forgets all but where each one's direction is stored. */
void solutions_reset(const Problem *problem, SpikeMethod method, Solution *solutions);

/* Orders them by falling amplitude. Either all have an estimate, or none has. */
void solutions_sort(Solution *solutions, int count);

/* The data do not fix a spike's sign. Most signals that have one are positive. */
void choose_positive_sign(int64_t length, Solution *solution);

/* Sets the spike to u'Mu for the solution's direction u, and estimates the noise again beside
 * it. */
planted_status measure_spike(const Problem *problem, Solution *solution);

#endif
