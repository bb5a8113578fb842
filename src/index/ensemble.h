/* An ensemble of SGD trials, as the job sets it up and an engine runs it. */
#ifndef PLANTED_INDEX_ENSEMBLE_H
#define PLANTED_INDEX_ENSEMBLE_H

#include "base/job.h"
#include "index/link_profile.h"

typedef struct {
    const Job *job;
    Link teacher, student;
    Law law;
    Steps step;
    int64_t trials, steps;
    double label_noise, clip;
    double start_overlap; /* NaN for a uniform start on the half-sphere */
    bool axis_direction;

    /* Filled by the engine. A time is NaN for a trial that never got there. */
    double *final_overlap, *weak_time, *strong_time;
    int64_t records;
    const double *record_steps; /* increasing, from 0 to `steps` */
    double *trajectory;         /* records x trials */
} Ensemble;

/* Simulates every coordinate. */
planted_status run_full_engine(Ensemble *ensemble);

#endif
