/* The largest eigenvalues of a symmetric operator, by the Lanczos method. */
#ifndef PLANTED_LINALG_LANCZOS_H
#define PLANTED_LINALG_LANCZOS_H

#include "base/arena.h"

typedef struct {
    int64_t size;
    /* For each of `count` contiguous vectors. */
    planted_status (*apply)(void *context, const float *in, int64_t count, float *out);
    void *context;
} Operator;

/* The largest Ritz pairs. Their values are lower bounds on the eigenvalues. */
typedef struct {
    int count;     /* on entry the most wanted, on return those found */
    int converged; /* so many of the first have met the tolerance */
    double *values;
    float *vectors; /* on entry the first is the start */
} Spectrum;

typedef struct {
    /* A pair has converged when its residual is below this times the gap to the nearest Ritz value,
     * which bounds the error in its vector's angle. */
    double tolerance;
    int pairs;       /* that must converge; later ones are good only if they stand apart */
    int least_steps; /* before any test */
    int most_steps;  /* with 0 the run restarts as often as its budget allows */
} Precision;

/* With full reorthogonalisation. */
planted_status lanczos(const Operator *matrix, Precision precision, Spectrum *top, Arena *scratch,
                       planted_error *error);

#endif
