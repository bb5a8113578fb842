/* Randomisation tests. They need no law of the noise, only a rearrangement that leaves it as it
 * is. */
#ifndef PLANTED_SPIKE_DETECTION_RESAMPLE_H
#define PLANTED_SPIKE_DETECTION_RESAMPLE_H

#include "base/job.h"

/* With the observed sample these make 1,000, so the level 0.05 is met exactly, and a p-value near
 * it has a Monte Carlo error of 0.007. */
enum { REPLICATES = 999 };

typedef enum {
    PICK_VERSIONS, /* each unit's observed version is exchangeable with its surrogates */
    PERMUTE_SETS,  /* any units could have been the first `data_units` */
    FLIP_SIGNS     /* each unit is as likely as its negative */
} Rearrangement;

/* Features of units, each of which is a row or a block of rows. What is observed is their sum. */
typedef struct {
    Rearrangement rearrangement;
    int64_t units, data_units, versions, width;
    double *features; /* units x versions x width */
    double *sizes;    /* the rows in each unit; a unit of none is skipped */
} Units;

/* Rows of standard scores, one for each feature: first the observed sum, then the replicates. */
typedef struct {
    int64_t width;
    float *scores;
    double least_p_value; /* one over the number of distinct rearrangements */
} Replicates;

planted_status units_create(const Job *job, Units *units);
planted_status resample(const Job *job, const Units *units, Replicates *replicates);

/* It may overwrite the scores. */
typedef double Statistic(float *scores, int64_t count);

/* The share of rows whose statistic, of `count` features from `first` on, reaches the observed
 * one. */
double replicated_p_value(const Replicates *replicates, int64_t first, int64_t count,
                          Statistic *statistic);

/* log sum exp(z^2/2) over the positive parts of the scores: the evidence that one of them is
 * high. */
Statistic any_is_high;
/* The same for either sign. */
Statistic any_is_far;
Statistic sum_of_scores, sum_of_squares;

#endif
