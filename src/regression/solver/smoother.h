/* The best curve through a response, for a given index: a P-spline (Eilers and Marx, 1996), a line
 * or a named link. */
#ifndef PLANTED_REGRESSION_SOLVER_SMOOTHER_H
#define PLANTED_REGRESSION_SOLVER_SMOOTHER_H

#include "regression/data/response.h"
#include "regression/solver/smooth.h"

/* Keeps the curve's kind and segments, and starts from its coefficients. The index has about unit
 * variance. With `tune`, a spline's penalty is chosen by restricted maximum likelihood (REML). */
void smooth_fit(const Response *response, const float *index, bool tune, Smooth *smooth);

/* These start flat, at the response's mean. */
Smooth smooth_begin(const Response *response, int segments, double penalty);
Smooth smooth_begin_line(const Response *response);

/* A full-sized spline for these rows, to be fitted with `tune`. */
Smooth smooth_begin_tuned(const Response *response);

/* Makes a fitted line the same line, as a full-sized spline. */
void smooth_loosen(const Response *response, Smooth *smooth);

/* Sets the range of a curve to that of the index. */
void span_index(const float *index, int64_t rows, Curve *curve);

/* The penalty sets the smoothness, so there need only be enough segments for any link that the rows
 * can show: one for every 20 rows, and at least 12. More would cost time. */
static inline int segments_for(int64_t rows) {
    return (int)larger(12, smaller(rows / 20, SEGMENTS_MAX));
}

/* A cheap spline, for comparing directions by least squares. Its penalty does little more than
 * bridge the segments that have no rows. */
enum { ROUGH_SEGMENTS = 8 };

static inline Smooth smooth_begin_rough(void) {
    return (Smooth){.curve.segments = ROUGH_SEGMENTS, .penalty = 5e-5};
}

/* A row's curve and its fit take about as long as reading this many numbers. */
enum { CURVE_ROW_COST = 32 };

#endif
