/* Chooses a sum's terms on held-out rows. Each fold grows a sum of its own, searches included. */
#ifndef PLANTED_REGRESSION_PURSUIT_PURSUIT_H
#define PLANTED_REGRESSION_PURSUIT_PURSUIT_H

#include "regression/inference/evidence.h"
#include "regression/pursuit/sum.h"

typedef struct {
    int indices; /* 0 to choose their number */
    bool transforms;
    Columns plain, logarithmic; /* the second is the first if no column is skewed */
} PursuitPlan;

/* A model that was tried. */
typedef struct Trial {
    int indices, ridge_count;
    bool has_logarithms, has_additive_terms;
    Score score;
    const double *means; /* held out */
    Sum *folds[FOLDS];
    const struct Trial *parent; /* that it was changed from, or NULL */
} Trial;

/* Two for each ridge term, and those of the transforms. */
enum { TRIALS_MAX = 2 * RIDGE_TERMS_MAX + 8 };

typedef struct {
    Trial trials[TRIALS_MAX]; /* the first is the single index */
    int trial_count, chosen, folds;
    Sum *sum;       /* on all rows; NULL if the single index was chosen */
    int start;      /* the fold that it started from */
    double p_value; /* against the model without an index */
} Pursuit;

planted_status pursue(const PursuitPlan *plan, const Evidence *evidence, const Estimate *single,
                      Pursuit *out);

#endif
