/* L-BFGS for objectives with kinks, run on several starts in step so that each evaluation is one
 * batch. A line search that stalls is a normal stop. */
#ifndef PLANTED_OPTIM_LBFGS_H
#define PLANTED_OPTIM_LBFGS_H

#include "base/arena.h"

/* Writes a value and a gradient for each of the `count` rows of `points`. */
typedef planted_status (*Objective)(void *context, const float *points, int64_t count,
                                    double *values, float *gradients);

typedef struct {
    Objective objective;
    void *context;
    int evaluations;    /* the most that one start may use */
    double tolerance;   /* stop after two steps that each gain less than this share of the value */
    double first_scale; /* the inverse curvature assumed until a step has measured it */
} LbfgsProblem;

typedef struct Lbfgs Lbfgs;

/* Workspace for up to `starts` points of `dim` numbers. NULL if memory runs out. */
Lbfgs *lbfgs_create(Arena *arena, int64_t dim, int64_t starts);

/* Moves each row of `points` to the best place that it finds, and gives the values there. */
planted_status lbfgs_minimise(Lbfgs *solver, const LbfgsProblem *problem, float *points,
                              int64_t count, double *values);

#endif
