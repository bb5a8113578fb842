/* The largest eigenvalues of a symmetric operator, by the Lanczos method. */
#ifndef PLANTED_LINALG_LANCZOS_H
#define PLANTED_LINALG_LANCZOS_H

#include "base/arena.h"

typedef struct {
    int64_t size;
    planted_status (*apply)(void *context, const float *in, float *out);
    void *context;
} Operator;

typedef struct {
    double first, second; /* the largest Ritz values: lower bounds on the eigenvalues */
    float *vector;        /* on entry the start, on return the unit eigenvector of `first` */
    bool converged;
} Spectrum;

typedef struct {
    /* Stop when the top pair's residual is below this times the gap to the next Ritz value, which
     * bounds the error in the vector's angle. */
    double tolerance;
    int least_steps; /* before any test; more of them make `second` more accurate */
} Precision;

/* The top eigenpair, with full reorthogonalisation and restarts. */
planted_status lanczos(const Operator *matrix, Precision precision, Spectrum *top, Arena *scratch,
                       planted_error *error);

/* Several of the largest Ritz pairs, from one short run. */
typedef struct {
    int count; /* on entry the most wanted, on return those found */
    double *values;
    float *vectors; /* on entry the first is the start */
    bool converged; /* the first pair has met the precision */
} RitzPairs;

/* Stops after `most_steps`, or once `precision` is met. The values are lower bounds, and good only
 * for eigenvalues that stand apart from the rest. */
planted_status lanczos_leading(const Operator *matrix, Precision precision, int most_steps,
                               RitzPairs *pairs, Arena *scratch, planted_error *error);

#endif
