/* The best curve through a response, for a given index: a P-spline (Eilers and Marx, 1996), or a
 * named link. */
#ifndef PLANTED_REGRESSION_SOLVER_SMOOTHER_H
#define PLANTED_REGRESSION_SOLVER_SMOOTHER_H

#include "link/curve.h"
#include "regression/data/response.h"

/* A spline's objective is its deviance plus rows * penalty * |second differences of its
 * coefficients|^2. */
typedef struct {
    Curve curve;
    double penalty;
    double deviance, objective; /* both infinite if there is no fit */
    double freedom;             /* the effective number of coefficients */
    Band factor;                /* Cholesky's, of the penalised normal matrix */
} Smooth;

/* A penalty that leaves a line, as the tests check. */
#define LINE_PENALTY 1e4
enum { LINE_FREEDOM = 2 };

/* Keeps the curve's kind and segments, and starts from its coefficients. The index has about unit
 * variance. With `tune`, the penalty is chosen by generalised cross-validation (GCV). */
void smooth_fit(const Response *response, const float *index, bool tune, Smooth *smooth);

/* GCV assumes a constant variance, so it overfits where the noise is largest. This gives the best
 * penalty for the variances that the residuals show, and never one below the spline's own. */
double penalty_for_uneven_noise(const Response *response, const float *index, const Smooth *smooth);

/* A spline that starts flat, at the response's mean. */
Smooth smooth_begin(const Response *response, int segments, double penalty);

/* A full-sized spline for these rows, to be fitted with `tune`. */
Smooth smooth_begin_tuned(const Response *response);

/* Sets the range of a curve to that of the index. */
void span_index(const float *index, int64_t rows, Curve *curve);

/* The penalty sets the smoothness, so there need only be enough segments for any link that the rows
 * can show: one for every 20 rows, and at least 8. More would cost time. */
static inline int segments_for(int64_t rows) {
    return (int)larger(8, smaller(rows / 20, SEGMENTS_MAX));
}

/* A cheap spline, for comparing directions by least squares. Its penalty does little more than
 * bridge the segments that have no rows. */
enum { ROUGH_SEGMENTS = 8 };

static inline Smooth smooth_begin_rough(void) {
    return (Smooth){.curve.segments = ROUGH_SEGMENTS, .penalty = 1e-4};
}

/* Plain GCV tends to undersmooth, and the usual remedy is to count each degree of freedom more than
 * once. Here the direction is also chosen to suit the curve, so the count is doubled. This is a
 * convention: at 1 it is plain GCV, and much above 2 it nears BIC, which oversmooths. */
enum { GCV_INFLATION = 2 };

static inline double gcv_score(double deviance, double curve_freedom, double other_freedom,
                               int64_t rows) {
    double left = (double)rows - GCV_INFLATION * curve_freedom - other_freedom;
    return left >= 1 ? deviance / square(left) : INFINITY;
}

#endif
