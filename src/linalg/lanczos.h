/* The top of a symmetric operator's spectrum. */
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
    int least_steps; /* more of them bring `second` closer */
} Precision;

/* Lanczos with full reorthogonalisation. */
planted_status lanczos(const Operator *matrix, Precision precision, Spectrum *top, Arena *scratch,
                       planted_error *error);

#endif
