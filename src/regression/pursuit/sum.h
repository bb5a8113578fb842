/* A predictor that is a sum of curves: projection pursuit (Friedman and Stuetzle, 1981) with
 * additive terms.
 *
 * The indices are the coordinates of a row in an orthonormal span. A ridge term is a curve of any
 * unit mixture of them, so there may be more ridge terms than indices. An additive term is a curve
 * of one column. */
#ifndef PLANTED_REGRESSION_PURSUIT_SUM_H
#define PLANTED_REGRESSION_PURSUIT_SUM_H

#include "regression/search/estimate.h"

/* A trial has one index more than a result. With the linear terms, these fit a model's file. */
enum { SPAN_MAX = INDICES_MAX + 1, RIDGE_TERMS_MAX = 12, ADDITIVE_TERMS_MAX = 40 };
enum { SUM_TERMS_MAX = RIDGE_TERMS_MAX + ADDITIVE_TERMS_MAX };

typedef struct {
    Curve curve;
    double mixture[SPAN_MAX]; /* of a ridge term */
    int64_t column;           /* of an additive term */
    double penalty, ridge;    /* as in a Candidate */
    int trend;                /* as in a Smooth */
    double freedom;           /* of the curve, without its constant */
} SumTerm;

/* One form of the columns, on all rows. */
typedef struct {
    const Dataset *dataset;
    const Sample *sample;
} Columns;

typedef struct {
    const Task *task;
    Columns columns;         /* as the indices see them */
    const Dataset *additive; /* and as the additive terms do */
    Subset rows;             /* that are fitted */

    int indices, ridge_count, term_count; /* the ridge terms come first */
    double *span;                         /* indices x rank */
    double *effects;                      /* of the linear components */
    SumTerm terms[SUM_TERMS_MAX];

    double inflation; /* of Pearson's dispersion, for uneven noise and groups */
    double deviance, dispersion, freedom;
    double saved_freedom; /* by the ridge on the directions */
} Sum;

/* Where each part lies among the parameters. The span comes first. */
typedef struct {
    int64_t mixtures, effects, curves[SUM_TERMS_MAX], size;
} Layout;

Layout sum_layout(const Sum *sum);

static inline int64_t sum_rank(const Sum *sum) {
    return sum->columns.sample->x.rank;
}

static inline const Job *sum_job(const Sum *sum) {
    return sum->columns.sample->job;
}

static inline bool sum_is_shrunk(const Sum *sum) {
    return sum->task->shrinkage == SHRINKAGE_RIDGE ||
           is_worth_saving(sum->columns.sample, sum->saved_freedom);
}

/* A copy with storage of its own. NULL if memory runs out. */
Sum *sum_clone(const Sum *sum);
void sum_copy(const Sum *from, Sum *to);

/* A ridge term's unit direction among the components. */
void term_direction(const Sum *sum, int term, double *direction);

/* Gives each ridge term the mixture that is nearest to its row of `directions`. */
void sum_set_directions(Sum *sum, const double *directions);

/* to = from + length x step, made orthonormal again. `work` has a row for each ridge term. */
void sum_move(const Sum *from, const double *step, double length, Sum *to, double *work);

#endif
