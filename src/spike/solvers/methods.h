/* The table of methods. A new one is a file that defines its Solver, a name in SPIKE_METHODS, and a
 * row here. */
#ifndef PLANTED_SPIKE_SOLVERS_METHODS_H
#define PLANTED_SPIKE_SOLVERS_METHODS_H

#include "spike/solvers/solution.h"

/* Each level asks more of the prior than the one before. */
typedef enum { NEEDS_NOTHING, NEEDS_PRIOR, NEEDS_GENERATOR, NEEDS_HOMOGENEOUS } Need;

typedef struct {
    SpikeMethod method;
    Solver *solve;
    Need to_run;
    Need to_compare; /* more than `to_run` if the method runs with priors that it does not suit */
} Method;

/* In the order in which a comparison lists them. */
/* clang-format off */
#define METHOD_ROWS(X)                                                   \
    X(METHOD_AUTO,    solve_auto,    NEEDS_NOTHING,     NEEDS_NOTHING)     \
    X(METHOD_PCA,     solve_pca,     NEEDS_NOTHING,     NEEDS_NOTHING)     \
    X(METHOD_AMP,     solve_amp,     NEEDS_PRIOR,       NEEDS_PRIOR)       \
    X(METHOD_MAP,     solve_map,     NEEDS_GENERATOR,   NEEDS_GENERATOR)   \
    X(METHOD_MM,      solve_mm,      NEEDS_HOMOGENEOUS, NEEDS_HOMOGENEOUS) \
    X(METHOD_LBFGS,   solve_lbfgs,   NEEDS_GENERATOR,   NEEDS_HOMOGENEOUS) \
    X(METHOD_DESCENT, solve_descent, NEEDS_GENERATOR,   NEEDS_HOMOGENEOUS) \
    X(METHOD_POWER,   solve_power,   NEEDS_GENERATOR,   NEEDS_GENERATOR)   \
    X(METHOD_LAMP,    solve_lamp,    NEEDS_PRIOR,       NEEDS_PRIOR)       \
    X(METHOD_NONNEG,  solve_nonneg,  NEEDS_NOTHING,     NEEDS_NOTHING)     \
    X(METHOD_SPARSE,  solve_sparse,  NEEDS_NOTHING,     NEEDS_NOTHING)     \
    X(METHOD_MEAN,    solve_mean,    NEEDS_PRIOR,       NEEDS_PRIOR)
/* clang-format on */

#define DECLARE_SOLVER(method, solve, ...) Solver solve;
METHOD_ROWS(DECLARE_SOLVER)

enum { METHOD_COUNT = sizeof CHOICES(SPIKE_METHODS) / sizeof(NamedValue) - 1 };
extern const Method spike_methods[METHOD_COUNT];

/* Message passing needs many more samples than spikes, and can make nothing of a long tail of
 * components that are only noise. This gives those PCA's solutions, and lowers the problem's count
 * to the rest. */
planted_status leave_tail_to_pca(Problem *problem, Solution *solutions);

const Method *method_row(SpikeMethod method);

/* The most that this prior can serve. It may be NULL. */
Need need_met_by(const planted_prior *prior);

static inline const char *method_name(SpikeMethod method) {
    return choice_name(CHOICES(SPIKE_METHODS), (int)method);
}

#endif
