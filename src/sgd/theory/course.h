/* The course of a run, by the drift's differential equation. */
#ifndef PLANTED_SGD_THEORY_COURSE_H
#define PLANTED_SGD_THEORY_COURSE_H

#include "sgd/theory/drift.h"

typedef struct {
    const Rule *rule;
    const Drift *drift;
    Steps steps;
    double start;
    bool ignores_noise;
    /* Optional: increasing times, and room for the overlaps then. */
    int64_t count;
    const double *times;
    double *overlaps;
} CourseRequest;

typedef struct {
    double weak, strong; /* the steps to each recovery; infinite if it never comes */
    double plateau;      /* NaN under a schedule */
} Course;

Course predict_course(CourseRequest request);

/* Warns of a lasting step above the critical one, and of reuse on a steep student. Returns whether
 * it did. */
bool warn_of_rule(const Job *job, const Rule *rule, double step);

/* Warns if the drift shows that runs from `start`, which is NaN for a random one, cannot reach the
 * goal. Returns whether it did. */
bool warn_of_stall(const Job *job, const Rule *rule, const Drift *drift, Steps steps, double start,
                   double goal);

#endif
