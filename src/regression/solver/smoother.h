/* The best curve through a response, for a given index. */
#ifndef PLANTED_REGRESSION_SMOOTHER_H
#define PLANTED_REGRESSION_SMOOTHER_H

#include "link/curve.h"
#include "regression/family.h"

typedef struct {
    const double *y;
    int64_t rows;
    Family family;
} Response;

/* A spline pays rows * penalty * |second differences of its coefficients|^2. */
typedef struct {
    Curve curve;
    double penalty;
    double deviance, objective; /* without and with that penalty; infinite if there is no fit */
    double freedom;             /* the effective number of coefficients */
    Band factor;                /* of the penalised normal matrix */
} Smooth;

#define LINE_PENALTY 1e4 /* a penalty that leaves a line */

/* Keeps the curve's kind and segments, and starts from its coefficients. The index has about unit
 * variance. With `tune`, the penalty is chosen by generalised cross-validation. */
void smooth_fit(const Response *response, const float *index, bool tune, Smooth *smooth);

/* Cross-validation assumes even noise, and lets the curve chase the noisiest stretch. This gives
 * the penalty, no lower than a fitted spline's own, that is best for the noise as it lies. */
double penalty_for_uneven_noise(const Response *response, const float *index, const Smooth *smooth);

/* A spline that starts flat, at the response's mean. */
Smooth smooth_begin(const Response *response, int segments, double penalty);

/* Swaps the curve for the named link, at the shift and stretch of a grid that fit best. */
void smooth_adopt_link(const Response *response, const float *index, const Link *link,
                       Smooth *smooth);

/* Counts each of the curve's degrees of freedom twice, which keeps a search from chasing noise. */
static inline double gcv_score(double deviance, double freedom, double other_freedom,
                               int64_t rows) {
    double left = (double)rows - 2 * freedom - other_freedom;
    return left >= 1 ? deviance / square(left) : INFINITY;
}

#endif
