/* A direction and its curve, by one of four strategies. */
#ifndef PLANTED_REGRESSION_SEARCH_ESTIMATE_H
#define PLANTED_REGRESSION_SEARCH_ESTIMATE_H

#include "regression/priors/gaussians.h"
#include "regression/schemas.h"
#include "regression/search/baseline.h"
#include "regression/solver/reml.h"

typedef enum {
    STRATEGY_LINE,     /* the generalised linear model */
    STRATEGY_BENT,     /* a curve that starts from that line, and so overfits little */
    STRATEGY_SEARCH,   /* a curve of any shape, from the best of many starts */
    STRATEGY_STEPWISE, /* a few columns, chosen stepwise */
    STRATEGY_COUNT
} Strategy;

/* With fewer rows than this for each component, only a fit with a ridge is tried. At two, the
 * estimation error of least squares is already as large as the noise. */
enum { UNPENALISED_ROWS_PER_COMPONENT = 2 };

/* What every fit of one table shares, in each fold too. */
typedef struct {
    const Dataset *dataset;
    Shrinkage shrinkage;
    bool is_monotone;
    const Link *link;            /* that a curve must have, or NULL */
    bool is_straight;            /* the generalised linear model was asked for */
    const DirectionPrior *prior; /* or NULL */
} Task;

typedef struct {
    const Task *task;
    Strategy strategy;
    Sample sample;
    Newton *newton; /* on the sample, for whatever follows the fit */
    TunedFit fit;
    bool is_shrunk;
    double *coefficients; /* on each of the dataset's columns: of the index, or a linear effect */
} Estimate;

/* Each of these fills in an estimate that has its task, and must not be moved afterwards. A fold's
 * fit is `rough`: it stops sooner, with an error far below that of sampling. */
planted_status estimate_baseline(const Baseline *baseline, Estimate *estimate);
planted_status estimate_line(const Baseline *baseline, bool rough, Estimate *estimate);
planted_status estimate_bent(const Estimate *line, bool rough, Estimate *estimate);
planted_status estimate_from(const Baseline *baseline, const Candidate *start, bool rough,
                             Estimate *estimate);
planted_status estimate_stepwise(const Baseline *baseline, bool rough, Estimate *estimate);

/* The same fit on some of its rows, starting from where it is. */
planted_status estimate_again(const Estimate *whole, const Sample *part, Estimate *estimate);

/* Replaces a spline by the task's link. With `turns` the direction may change too. */
planted_status impose_link(bool turns, Estimate *estimate);

/* For an estimate that is made elsewhere: its storage, and then its coefficients. */
planted_status estimate_begin(const Sample *sample, Estimate *estimate);
planted_status estimate_finish(Estimate *estimate);

/* Whether a ridge that saves so many degrees of freedom counts as shrinkage. */
bool is_worth_saving(const Sample *sample, double freedom);

/* The sign rule: the index's largest coefficient per standard deviation is positive. Returns
 * whether it had to turn them round. */
bool apply_sign_rule(const Dataset *dataset, double *coefficients);

static inline const Smooth *smooth_of(const Estimate *estimate) {
    return &estimate->fit.candidate.smooth;
}

/* The effective number of all its parameters. */
static inline double total_freedom(const Estimate *e) {
    return e->fit.freedom + smooth_of(e)->freedom + (double)e->sample.linear.rank;
}

static inline bool has_full_rank(const Estimate *e) {
    return parameter_count(&e->sample) == e->task->dataset->width;
}

/* The parts of the predictor, for a row of standardised columns. */
static inline double estimate_index(const Estimate *e, const double *x) {
    const Dataset *d = e->task->dataset;
    return dot(x + d->linear_width, e->coefficients + d->linear_width, d->width - d->linear_width);
}

static inline double estimate_linear_part(const Estimate *e, const double *x) {
    return dot(x, e->coefficients, e->task->dataset->linear_width);
}

/* Their sum, without the offset. */
static inline double estimate_value(const Estimate *e, const double *x) {
    return curve_predict(&smooth_of(e)->curve, estimate_index(e, x)) + estimate_linear_part(e, x);
}

static inline RowFit estimate_row(const Estimate *e, int64_t row) {
    const Dataset *d = e->task->dataset;
    return row_fit(&d->response, row, estimate_value(e, d->x + row * d->width));
}

#endif
