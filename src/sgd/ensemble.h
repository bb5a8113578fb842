/* An ensemble of SGD trials, as the job sets it up and an engine runs it. */
#ifndef PLANTED_SGD_ENSEMBLE_H
#define PLANTED_SGD_ENSEMBLE_H

#include "sgd/inputs.h"
#include "sgd/records.h"
#include "sgd/rule.h"

/* Up to here the full engine runs a trial in each lane, which stays in the first-level cache and
 * hides the latency of the link. The layout depends on the dimension alone, so a trial's path does
 * too. */
enum { ACROSS_DIM_MAX = 512 };

/* Turns in one call of a kernel, and trials in one block. */
enum { TURNS_MAX = 1024, WIDTH_MAX = REDUCED_BLOCKS_MAX * RNG_LANES };

typedef struct {
    const Job *job;
    Rule rule;
    Inputs inputs;
    Steps step;
    int64_t first_trial, trials, steps;
    Stop stop;
    double clip;
    double least_factor; /* that the schedule has, roughly */
    bool is_signed;
    double start_overlap; /* NaN for a uniform start on the half-sphere */
    bool axis_direction;

    /* Filled by the engine. A time is NaN for a trial that never got there. */
    double *final_overlap, *hitting_time, *strong_hitting_time;
    int64_t records;
    const double *record_steps; /* increasing, from 0 to `steps` */
    double *trajectory;         /* records x trials */
    /* The largest and the last |theta|_4^2; NULL unless wanted. */
    double *sparsity, *final_sparsity;
} Ensemble;

/* Simulates every coordinate. */
planted_status run_full_engine(Ensemble *ensemble);

/* Simulates the overlap alone, which is exact for a spherically symmetric law and a spike along
 * theta*. */
planted_status run_reduced_engine(Ensemble *ensemble);

typedef struct {
    double overlap;
    const HittingTimes *hits;
    int lane; /* the trial's, in `hits` */
    double sparsity;
} Reading;

/* An engine advances blocks of `width` trials. Lanes past the last trial run further trials, whose
 * results are dropped. No call of `advance` crosses a multiple of `chunk` turns. */
typedef struct {
    int64_t width, chunk;
    int64_t turn_size; /* the coordinates that a turn of one trial visits */
    void *(*new_state)(const Ensemble *ensemble, int64_t width);
    void (*begin)(void *state, int64_t first_trial);
    void (*advance)(void *state, const Turns *turns);
    Reading (*read)(const void *state, int64_t trial_in_block, bool is_last);
} Engine;

planted_status ensemble_run(Ensemble *ensemble, const Engine *engine);
SgdRule ensemble_rule(const Ensemble *ensemble);

static inline RngKey trial_key(const Ensemble *e, Purpose purpose, int64_t trial) {
    return (RngKey){e->job->seed, purpose, (uint64_t)(e->first_trial + trial)};
}

/* The draws that only some runs need: a factor on each sample, and noise on each label. */
typedef struct {
    Rng radius_rngs[RNG_LANES], noise_rngs[RNG_LANES];
    float *radii, *label_noise; /* NULL if not needed */
} ScalarDraws;

void scalar_draws_allocate(const Ensemble *ensemble, int64_t size, Arena *arena,
                           ScalarDraws *scalars);
void scalar_draws_begin(const Ensemble *ensemble, int64_t first_trial, ScalarDraws *scalars);
void scalar_draws_fill(const Ensemble *ensemble, int64_t width, int turns, ScalarDraws *scalars);

#endif
